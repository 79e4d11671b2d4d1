from flask import Flask
from flask_smorest import Api

import db.app
from core.config import MEGABYTE
from core.discovery import modules_of
from webapp import access, auditing, browser, cors, errors, metrics
from webapp.api.base import CONVERTERS
from webapp.pages import frame

LARGEST_BODY = MEGABYTE


def create_app() -> Flask:
    app = db.app.create_app(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=LARGEST_BODY,
        API_TITLE="Netledger",
        API_VERSION="1",
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX="/api",
        API_SPEC_OPTIONS={
            "security": [{"bearer": []}],
            "components": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
        },
    )
    app.json.ensure_ascii = app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.converters.update(CONVERTERS)
    api = DescribedApi(app)
    for subject in modules_of("webapp.api"):
        if hasattr(subject, "blueprint"):
            api.register_blueprint(subject.blueprint)
    app.register_blueprint(metrics.blueprint)
    auditing.install(app)
    frame.install(app)
    errors.install(app, frame.error_page)
    browser.install(app)
    cors.install(app)
    access.install(app)
    return app


class DescribedApi(Api):  # type: ignore[misc]
    ERROR_SCHEMA = errors.ErrorSchema
