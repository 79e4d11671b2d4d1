"""Who is asking, and whether they may. A route that declares nothing is closed to everyone."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, current_app, g, request

from core.errors import Forbidden, Unauthorized
from core.messages import Phrase
from db import accounts
from db.app import read_one_snapshot
from db.audit import Caller
from db.models.accounts import User
from webapp import browser

View = TypeVar("View", bound=Callable[..., Any])

SIGN_IN = Phrase("unauthorized", "Sign in first. The login is missing or has expired.")
NOT_PERMITTED = Phrase("permission_denied", "This needs the permission {permission}.")

ANYONE = "anyone"
ANY_USER = "any user"


def requires(permission: str) -> Callable[[View], View]:
    """Declare what a view needs: a permission, `ANY_USER` or `ANYONE`. It is checked before the request is read."""

    def declare(view: View) -> View:
        view.permission = permission  # type: ignore[attr-defined]
        return view

    return declare


def token() -> str:
    """The bearer token or, in a request that has no `Authorization`, the cookie's."""
    if "Authorization" not in request.headers:
        return browser.token()
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    return credentials.strip() if scheme.lower() == "bearer" else ""


def current_user() -> User:
    user: User = g.user
    return user


def can(permission: str) -> bool:
    return bool(g.get("user")) and (permission == ANY_USER or permission in g.user.permissions)


def caller() -> Caller:
    return Caller(current_user().id, current_user().username, request.remote_addr)


def install(app: Flask) -> None:
    app.before_request(_guard)


def _guard() -> None:
    if request.endpoint is None:
        return
    view = current_app.view_functions[request.endpoint]
    permission = ANY_USER if request.blueprint == "api-docs" else getattr(view, "permission", "undeclared")
    if "Authorization" not in request.headers and browser.token():
        browser.check_csrf()
    if permission == ANYONE:
        return
    g.user = token() and accounts.user_of(token())
    if not g.user:
        raise Unauthorized(SIGN_IN())
    if not can(permission):
        raise Forbidden(NOT_PERMITTED(permission=permission))
    if request.method == "GET":
        # A page and its total, or a zone and its records, must agree even while a refresh commits.
        read_one_snapshot()
