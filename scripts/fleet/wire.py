"""Requests and replies, and the agents' spelling of JSON and time."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from http import HTTPStatus
from typing import Any, NamedTuple

import msgspec

JSON = "application/json; charset=utf-8"
TEXT = "text/plain; charset=utf-8"
HTML = "text/html"
SERVER_TIME_ZONE = timezone(timedelta(hours=8))

# An escaped backslash is matched too, so that what follows it is not taken for an escape.
ESCAPED_CONTROL = re.compile(rb"\\(\\|b|f|u00[01][0-9a-f])")

Json = dict[str, Any]


class Call(NamedTuple):
    """A request as an agent received it. `body` is its JSON, or None."""

    method: str
    path: str
    body: Any
    route: str | None
    target: str | None


@dataclass
class Request:
    """What a route's handler gets. A write of several steps calls `midway` between them, where it can be cut short."""

    params: dict[str, str]
    body: Json
    target: str
    midway: Callable[[], None]


class Encoded(list[bytes]):
    """Pieces of JSON that go into a reply as they are."""


class Reply(NamedTuple):
    status: int
    content_type: str
    chunks: list[bytes]
    headers: str = ""

    def head(self, framing: str = "") -> bytes:
        framing = framing or f"Content-Length: {sum(map(len, self.chunks))}"
        return (
            f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\n"
            f"Content-Type: {self.content_type}\r\n{self.headers}{framing}\r\n\r\n"
        ).encode()


class AgentError(Exception):
    """A failure that an agent reports with status 500."""


class BadRequest(AgentError):
    """A failure that a modern agent reports with status 400."""


def encode(data: object, legacy: bool) -> bytes:
    """Legacy agents leave most control characters raw, which is not valid JSON. Modern ones escape markup too."""
    encoded = msgspec.json.encode(data)
    if legacy:
        return ESCAPED_CONTROL.sub(_unescape, encoded)
    return encoded.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")


def _unescape(escape: re.Match[bytes]) -> bytes:
    return escape[0] if escape[1] == b"\\" else escape[0].decode("unicode_escape").encode()


def success(data: object, legacy: bool) -> Reply:
    chunks = data if isinstance(data, Encoded) else [encode(data, legacy)]
    return Reply(200, JSON, [b'{"success":true,"data":', *chunks, f',"requestId":"{uuid.uuid4().hex}"}}'.encode()])


def failure(status: int, code: str, message: str) -> Reply:
    body = {"success": False, "error": {"code": code, "message": message}, "requestId": uuid.uuid4().hex}
    return Reply(status, JSON, [msgspec.json.encode(body)])


def timestamp(moment: datetime, legacy: bool) -> str:
    """.NET's round-trip format, with seven fraction digits: UTC from legacy agents, local time from modern ones."""
    text = moment.astimezone(UTC if legacy else SERVER_TIME_ZONE).isoformat(timespec="microseconds")
    return f"{text[:26]}0{'Z' if legacy else text[26:]}"


def text(body: Json, key: str) -> str:
    return str(body.get(key) or "").strip()


def required(body: Json, key: str) -> str:
    if value := text(body, key):
        return value
    raise AgentError(f"{key} is required")


def number(body: Json, key: str) -> int:
    return int(body.get(key) or 0)


def part(body: Json, key: str) -> Json:
    value = body.get(key)
    return value if isinstance(value, dict) else {}
