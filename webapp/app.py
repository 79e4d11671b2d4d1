from flask import Flask
from flask_smorest import Api

import db.app
from webapp import access, errors
from webapp.api import auth, dhcp, dns, events, health, servers, settings, state, tasks
from webapp.api.base import CONVERTERS

LARGEST_BODY = 1024 * 1024

API = (auth, dhcp, dns, events, health, servers, settings, state, tasks)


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
    for subject in API:
        api.register_blueprint(subject.blueprint)
    errors.install(app)
    access.install(app)
    return app


class DescribedApi(Api):  # type: ignore[misc]
    ERROR_SCHEMA = errors.ErrorSchema
