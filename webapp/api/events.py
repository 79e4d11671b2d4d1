"""Server-sent events."""

import queue
import re
import time
from collections.abc import Callable, Iterator, Sequence

from flask import Response, current_app, request
from sqlalchemy.exc import SQLAlchemyError

from db import accounts
from db.runtime import events
from db.runtime.events import Entry, Position
from webapp import access
from webapp.access import ANY_USER, requires
from webapp.api.base import Blueprint
from webapp.relay import Relay, relay

blueprint = Blueprint("events", "What is happening, as it happens")

REPLAYED = 20
KEEP_ALIVE_SECONDS = 10
LOGIN_CHECK_SECONDS = 60


@blueprint.get("/events")
@requires(ANY_USER)
@blueprint.response(200, {"type": "string"}, content_type="text/event-stream")
def stream_events() -> Response:
    """`connected`, then the last 20 events or all those after `Last-Event-ID`, then live ones"""
    last_id = request.headers.get("Last-Event-ID", "").strip()
    seen = events.parse_position(last_id) if re.fullmatch(r"[0-9]{1,18}-[0-9]{1,18}", last_id) else None
    app, token = current_app._get_current_object(), access.token()  # type: ignore[attr-defined]

    def is_signed_in() -> bool:
        with app.app_context():
            try:
                return accounts.user_of(token) is not None
            except SQLAlchemyError:
                return False

    # The stream outlives the request's context, and with it the database connection.
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return Response(_stream(relay(), _start_after(seen), is_signed_in), mimetype="text/event-stream", headers=headers)


def _start_after(seen: Position | None) -> Position:
    recent = events.latest(REPLAYED + 1)
    # An id beyond the newest is not from this stream, and would hide live events.
    if seen is not None and recent and seen <= recent[-1].position:
        return seen
    return recent[0].position if len(recent) > REPLAYED else events.START


def _stream(source: Relay, position: Position, is_signed_in: Callable[[], bool]) -> Iterator[bytes]:
    # Subscribed before the replay, so that nothing falls between the two.
    with source.subscribe() as inbox:
        yield b"event: connected\ndata: {}\n\n"
        while replayed := events.after(position):
            position = replayed[-1].position
            yield _frames(replayed)
        checked_at = time.monotonic()
        while True:
            if time.monotonic() - checked_at > LOGIN_CHECK_SECONDS:
                if not is_signed_in():
                    return
                checked_at = time.monotonic()
            try:
                entries = inbox.get(timeout=KEEP_ALIVE_SECONDS)
            except queue.Empty:
                yield b": keep-alive\n\n"
                continue
            if entries is None:
                return
            yield _frames([entry for entry in entries if entry.position > position])


def _frames(entries: Sequence[Entry]) -> bytes:
    return b"".join(
        b"id: %d-%d\nevent: %b\ndata: %b\n\n" % (*entry.position, entry.type.encode(), entry.data) for entry in entries
    )
