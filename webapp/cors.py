"""Lets pages of `CORS_ORIGIN` call the API with a bearer token. The console's cookie never counts for them."""

from flask import Flask, Response, request

from core.config import config
from webapp import browser


def install(app: Flask) -> None:
    """Before the guard, since a browser's preflight has no token."""
    app.before_request(_answer_preflight)
    app.after_request(_allow_origin)


def _answer_preflight() -> Response | None:
    return Response(status=204) if request.method == "OPTIONS" and not browser.is_page() else None


def _allow_origin(response: Response) -> Response:
    if (origin := config().cors_origin) and not browser.is_page():
        response.headers["Access-Control-Allow-Origin"] = origin.lower().rstrip("/")
        response.headers["Access-Control-Allow-Methods"] = "GET, POST, PUT, DELETE"
        response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, If-Match, Last-Event-ID"
    return response
