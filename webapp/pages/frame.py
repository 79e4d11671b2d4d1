"""Puts the console into the app: its pages, its assets, and what templates can use."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import xxhash
from flask import Blueprint, Flask, Response, current_app, g, make_response, redirect, render_template, request, url_for
from flask_bootstrap import Bootstrap5
from flask_wtf.csrf import generate_csrf
from jinja2 import StrictUndefined
from sqlalchemy.exc import SQLAlchemyError

from actors.refresh import reader
from actors.refresh.work import REFRESH
from core.discovery import modules_of
from core.messages import Message
from core.settings import Settings
from db import notifications, settings, task_lists
from db.paging import Page, PageRequest
from webapp import browser
from webapp.access import ANYONE, can, requires
from webapp.pages import terms, text
from webapp.pages.lists import url_with

STATIC = Path(__file__).parent.parent / "static"
CACHED_SECONDS = 7 * 24 * 3600


def install(app: Flask) -> None:
    modules = modules_of("webapp.pages")
    for module in modules:
        if hasattr(module, "blueprint"):
            app.register_blueprint(module.blueprint)
    _serve_assets(app)
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(text.FILTERS, term=terms.term)
    app.jinja_env.globals.update(
        _=text.gettext,
        _n=text.ngettext,
        language=browser.language,
        zip=zip,
        bell=_bell,
        can=can,
        can_open=_can_open,
        url_with=url_with,
        csrf_token=generate_csrf,
        branding=_branding,
        is_refreshing=_is_refreshing,
        doubted=(reader.EMPTY_LIST.code, reader.SOA_VANISHED.code),
        entries=sorted((module.ENTRY for module in modules if hasattr(module, "ENTRY")), key=lambda e: e.position),
        topbar=sorted(name for name in app.jinja_env.list_templates() if name.startswith("topbar/")),
        stylesheets=sorted(path.name for path in STATIC.glob("*.css")),
    )


def _serve_assets(app: Flask) -> None:
    """Our assets' path holds their digest, so a browser keeps them until an upgrade changes one."""
    Bootstrap5(app)
    digest = xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in sorted(STATIC.iterdir())))
    app.register_blueprint(Blueprint("assets", __name__, static_folder=STATIC, static_url_path=f"/assets/{digest}"))
    app.add_url_rule("/favicon.svg", "assets.static", defaults={"filename": "favicon.svg"})
    for endpoint, view in app.view_functions.items():
        if endpoint.rpartition(".")[2] == "static":
            app.view_functions[endpoint] = requires(ANYONE)(partial(_cached, view))


def _cached(view: Any, filename: str) -> Response:
    response: Response = view(filename=filename)
    response.headers["Cache-Control"] = f"max-age={CACHED_SECONDS}"
    return response


def _can_open(endpoint: str) -> bool:
    return can(current_app.view_functions[endpoint].permission)  # type: ignore[union-attr]


def _branding() -> Settings:
    """The page that says that PostgreSQL is down needs a name too."""
    with suppress(SQLAlchemyError):
        return settings.load()
    return Settings()


def _is_refreshing(subject: object) -> bool:
    """`subject` is a type of task, or the id of a server, zone or scope."""
    if "refreshing" not in g:
        g.refreshing = task_lists.active_subjects(REFRESH.name)
    return str(subject) in g.refreshing


def _bell() -> tuple[int, Page]:
    """How many notifications are unread, and the newest."""
    return notifications.unread_count(), notifications.listing().page(PageRequest(page_size=20))


def error_page(status: int, message: Message) -> Response:
    if status == 401:
        return make_response(redirect(url_for("login_pages.form", next=request.full_path.removesuffix("?"))))
    # The navigation reads the database, which may be what failed.
    template = "error.html" if g.get("user") and status < 500 else "error_alone.html"
    return make_response(render_template(template, status=status, message=message), status)
