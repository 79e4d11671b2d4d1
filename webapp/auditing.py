"""What the audit log needs from every request: its true address, and an entry if it was a write that failed."""

import logging
from urllib.parse import quote

from flask import Flask, g, request
from sqlalchemy.exc import SQLAlchemyError

from core.config import config
from core.messages import Message
from core.proxies import client_address
from db import audit
from db.app import db, first_line, transaction
from webapp.access import caller

logger = logging.getLogger(__name__)

_MODULES = {"servers": "Server", "dns": "DNS", "dhcp": "DHCP"}
LONGEST_TARGET = 255
LONGEST_MESSAGE = 1000


def install(app: Flask) -> None:
    app.before_request(_find_client)


def note_failure(status: int, message: Message) -> None:
    """Audit a signed-in user's write that was refused or broke, unless it has an entry. Its body may hold secrets."""
    if request.method in ("GET", "HEAD", "OPTIONS") or not g.get("user") or audit.was_recorded():
        return
    # The message may repeat what was sent, and PostgreSQL cannot hold NUL.
    text = message.text().replace("\0", "")[:LONGEST_MESSAGE]
    try:
        record("Failed request", "failed", status=status, error=message.error_code, message=text)
    except SQLAlchemyError as error:
        logger.warning("The failure of %s could not be audited: %s", _target(), first_line(error))


def record(action: str, result: str, **detail: object) -> None:
    """An entry about the request itself, in a transaction of its own."""
    module = next((name for part, name in _MODULES.items() if part in request.path.split("/")[:3]), "System")
    db.session.close()
    with transaction():
        audit.record(caller(), module, action, _target(), result, **detail)


def _target() -> str:
    return f"{request.method} {quote(request.path)}"[:LONGEST_TARGET]


def _find_client() -> None:
    forwarded_for = request.headers.get("X-Forwarded-For", "")
    request.remote_addr = client_address(request.remote_addr or "", forwarded_for, config().trusted_proxies)
