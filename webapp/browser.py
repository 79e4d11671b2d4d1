"""What sets a browser apart from a script: a login in a cookie, a CSRF token with each write, and a language."""

from datetime import timedelta

from flask import Flask, Response, has_request_context, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf, validate_csrf
from wtforms import ValidationError

from core.config import LANGUAGES, config
from core.errors import Forbidden
from core.messages import Phrase
from core.secrets import derived_key

FORGED = Phrase("csrf_failed", "The page was open for too long, or the request came from another site. Try again.")

LANGUAGE_COOKIE = "netledger_language"
POLICY = (
    "default-src 'none'; script-src 'self'; worker-src 'self'; connect-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        # Any proxy may be believed here: a false claim only makes the claimant's own cookie stricter.
        return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def install(app: Flask) -> None:
    app.session_interface = Cookies()
    app.config.update(
        SECRET_KEY=derived_key("cookies"),
        # Cookies ignore ports, so a demo beside the real thing needs a name of its own.
        SESSION_COOKIE_NAME=f"netledger_{derived_key('cookie name').hex()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(hours=config().login_hours),
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.after_request(_protect)


def remember(token: str) -> None:
    session.clear()
    session.permanent = True
    session["token"] = token
    generate_csrf()


def token() -> str:
    return str(session.get("token", ""))


def check_csrf() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    try:
        validate_csrf(request.headers.get("X-CSRFToken") or request.form.get("csrf_token"))
    except ValidationError:
        raise Forbidden(FORGED()) from None


def is_page() -> bool:
    return not request.path.startswith("/api/") and request.path != "/metrics"


def language() -> str:
    """The reader's own for pages and for their calls to the API. `NETLEDGER_LANGUAGE` for scripts."""
    if not has_request_context():
        return config().language
    if not is_page() and ("Authorization" in request.headers or not token()):
        return config().language
    asked = [request.cookies.get(LANGUAGE_COOKIE, ""), *request.accept_languages.values()]
    return next((tag[:2].lower() for tag in asked if tag[:2].lower() in LANGUAGES), config().language)


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
