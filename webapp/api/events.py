"""Server-sent events."""

import queue
import re
import time
from collections.abc import Callable, Iterator, Sequence

from flask import Response, current_app, request
from sqlalchemy.exc import SQLAlchemyError

from core.errors import Unavailable
from core.messages import Phrase
from core.refresh import FLEET_ROLES
from db import accounts
from db.runtime import events
from db.runtime.events import Entry, Position
from webapp import access
from webapp.access import ANY_USER, requires
from webapp.api.base import Blueprint
from webapp.relay import Relay, relay

blueprint = Blueprint("events", "What is happening, as it happens")

NO_STREAMS = Phrase("streams_unavailable", "This web server takes one request at a time. Run gunicorn with -k gevent.")

REPLAYED = 20
KEEP_ALIVE_SECONDS = 10
LOGIN_CHECK_SECONDS = 60
# Events that name regions or servers need one of these permissions. Others go to every user.
PERMISSIONS = {
    **{kind: {"hosts.read"} for kind in ("hosts.collect", "hosts.sync")},
    **{kind: {"servers.read", "dashboard.read", "audit.read"} for kind in FLEET_ROLES},
}

Granted = frozenset[str]


@blueprint.get("/events")
@requires(ANY_USER)
@blueprint.response(200, {"type": "string"}, content_type="text/event-stream")
def stream_events() -> Response:
    """`connected`, then the last 20 events or all those after `Last-Event-ID`, then live ones"""
    if not request.is_multithread:
        raise Unavailable(NO_STREAMS())
    last_id = request.headers.get("Last-Event-ID", "").strip()
    seen = events.parse_position(last_id) if re.fullmatch(r"[0-9]{1,18}-[0-9]{1,18}", last_id) else None
    app, token = current_app._get_current_object(), access.token()  # type: ignore[attr-defined]

    def granted_now() -> Granted | None:
        with app.app_context():
            try:
                user = accounts.user_of(token)
                return user.permissions if user else None
            except SQLAlchemyError:
                return None

    # The stream outlives the request's context, and with it the database connection.
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    stream = _stream(relay(), _start_after(seen), access.current_user().permissions, granted_now)
    return Response(stream, mimetype="text/event-stream", headers=headers)


def _start_after(seen: Position | None) -> Position:
    recent = events.latest(REPLAYED + 1)
    # An id beyond the newest is not from this stream, and would hide live events.
    if seen is not None and recent and seen <= recent[-1].position:
        return seen
    return recent[0].position if len(recent) > REPLAYED else events.START


def _stream(
    source: Relay, position: Position, granted: Granted, granted_now: Callable[[], Granted | None]
) -> Iterator[bytes]:
    # Subscribed before the replay, so that nothing falls between the two.
    with source.subscribe() as inbox:
        yield b"event: connected\ndata: {}\n\n"
        while replayed := events.after(position):
            position = replayed[-1].position
            yield _frames(replayed, granted)
        checked_at = time.monotonic()
        while True:
            if time.monotonic() - checked_at > LOGIN_CHECK_SECONDS:
                # A client whose permissions changed reconnects, and gets those it has now.
                if granted_now() != granted:
                    return
                checked_at = time.monotonic()
            try:
                entries = inbox.get(timeout=KEEP_ALIVE_SECONDS)
            except queue.Empty:
                yield b": keep-alive\n\n"
                continue
            if entries is None:
                return
            yield _frames([entry for entry in entries if entry.position > position], granted)


def _frames(entries: Sequence[Entry], granted: Granted) -> bytes:
    return b"".join(
        b"id: %d-%d\nevent: %b\ndata: %b\n\n" % (*entry.position, entry.type.encode(), entry.data)
        for entry in entries
        if (needed := PERMISSIONS.get(entry.type)) is None or needed & granted
    )
