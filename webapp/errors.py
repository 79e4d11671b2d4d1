"""Every error of the API leaves as `{"error": code, "message": text}`, and every other as a page."""

import errno
import logging
import shutil
from collections.abc import Callable
from functools import partial
from typing import Any

import redis
from flask import Flask, Response, jsonify
from marshmallow import Schema, fields
from psycopg2.errors import DiskFull
from sqlalchemy.exc import TimeoutError as PoolTimeout
from werkzeug.exceptions import HTTPException

from core.config import MEGABYTE, config
from core.errors import Refusal
from core.messages import Message, Phrase
from db.app import first_line, is_outage
from webapp import auditing, browser

logger = logging.getLogger(__name__)

INVALID_REQUEST = Phrase("invalid_request", "The request is not valid. {detail}")
DATABASE_DOWN = Phrase("database_unavailable", "PostgreSQL cannot be reached or is overloaded. Try again shortly.")
DATABASE_FULL = Phrase("disk_full.database", "PostgreSQL's disk is full. Netledger carries on once there is space.")
DISK_FULL = Phrase("disk_full", "The web server's disk is full. Netledger carries on once there is space.")
REDIS_DOWN = Phrase("redis_unavailable", "Redis cannot be reached. Try again shortly.")
SERVER_ERROR = Phrase("internal_error.request", "Netledger met an error of its own. The log has the details.")
BY_STATUS = {
    404: Phrase("not_found", "There is no such route."),
    405: Phrase("method_not_allowed", "This route does not take that method."),
    413: Phrase("request_too_large", "The request's body is too large."),
}
# PostgreSQL stops when it cannot add a file of this size to its log.
LEAST_FREE_BYTES = 16 * MEGABYTE


class ErrorSchema(Schema):
    error = fields.String(required=True, metadata={"description": "A code that stays the same in every language"})
    message = fields.String(required=True)
    field = fields.String(metadata={"description": "The field of the request that is at fault"})
    row = fields.Integer(metadata={"description": "The row of a list or file that is at fault"})
    edit_id = fields.String(data_key="editId", metadata={"description": "An edit that a worker had taken"})
    effect = fields.String(metadata={"description": "What became of an edit that failed"})
    present = fields.List(fields.Dict(), metadata={"description": "With stale_value: what the server holds now"})
    lost = fields.Dict(metadata={"description": "A row that a failed edit removed and could not put back"})


ErrorPage = Callable[[int, Message], Response]


def install(app: Flask, page: ErrorPage) -> None:
    for kind in (Exception, HTTPException):
        app.register_error_handler(kind, partial(_respond, page))


def _respond(page: ErrorPage, error: Exception) -> Response:
    status, message, details = explain(error)
    if browser.is_page():
        return page(status, message)
    response = jsonify(error=message.error_code, message=message.text(browser.language()), **details)
    response.status_code = status
    if isinstance(error, HTTPException):
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def explain(error: Exception) -> tuple[int, Message, dict[str, Any]]:
    """The status, message and details that answer this error. A failed write is audited on the way."""
    status, message, details = _classify(error)
    if message.code not in (DATABASE_DOWN.code, DATABASE_FULL.code):
        auditing.note_failure(status, message)
    return status, message, details


def _classify(error: Exception) -> tuple[int, Message, dict[str, Any]]:
    if isinstance(error, Refusal):
        return error.status, error.message, error.details
    if isinstance(error, HTTPException) and error.code and error.code < 500:
        phrase = BY_STATUS.get(error.code)
        return error.code, phrase() if phrase else INVALID_REQUEST(detail=error.description), {}
    if outage := _outage(error):
        logger.warning("A request failed: %s", first_line(error))
        return 503, outage(), {}
    logger.error("A request failed", exc_info=error)
    return 500, SERVER_ERROR(), {}


def _outage(error: Exception) -> Phrase | None:
    if isinstance(error, redis.RedisError):
        return REDIS_DOWN
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if not (is_outage(error) or isinstance(error, PoolTimeout)):
        return None
    # A server that a full disk has stopped cannot say so, but the embedded one's disk can be looked at.
    embedded = config().home / "postgres"
    is_full = embedded.exists() and shutil.disk_usage(embedded).free < LEAST_FREE_BYTES
    return DATABASE_FULL if is_full or isinstance(getattr(error, "orig", error), DiskFull) else DATABASE_DOWN
