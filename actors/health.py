"""Whether a server answers."""

import time
import uuid
from contextlib import closing
from typing import NamedTuple

from actors.sources import connect
from actors.sources.deadline import within
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.servers import Endpoint
from core.times import now, rfc3339
from db import audit, events, notifications, servers, settings
from db.app import after_commit, to_json, transaction
from db.audit import Caller
from db.models.servers import OFFLINE, ONLINE, Server
from db.runtime import cache

NOTIFICATION = "agent_health"
OFFLINE_TITLE = Phrase("agent_offline.title", "Agent offline")
OFFLINE_TEXT = Phrase("agent_offline", "{server} is offline. {reason}")


class Check(NamedTuple):
    failure: Message | None
    seconds: float


def probe(endpoint: Endpoint, *, thorough: bool = True) -> Message | None:
    """Why a server with these details could not be used, if it could not. `thorough` also proves the key."""
    with transaction():
        seconds = settings.load().agent_connection_timeout_seconds
    try:
        with closing(connect(endpoint)) as source, within(seconds):
            source.check()
            if thorough:
                source.probe()
    except SourceFailure as failure:
        return failure.message
    return None


def check(server: Server, *, thorough: bool) -> Check:
    began = time.monotonic()
    try:
        failure = probe(server.endpoint, thorough=thorough)
    except SourceFailure as unreadable_key:
        failure = unreadable_key.message
    return Check(failure, time.monotonic() - began)


def ping(server_id: uuid.UUID, caller: Caller, *, automatic: bool) -> Message | None:
    """Test a registered server and note the result. A failed manual test marks it offline at once."""
    with transaction():
        server = servers.get(server_id)
    if automatic and server.paused:
        return server.last_error
    failure, seconds = check(server, thorough=True)
    with transaction():
        note_check(servers.get(server_id, lock=True), failure, at_once=not automatic, seconds=seconds)
        if not automatic:
            result, detail = ("failed", {"message": failure.text()}) if failure else ("success", {})
            audit.record(caller, "Server", "Checked server health", server.name, result, serverId=server.id, **detail)
    return failure


def note_check(server: Server, failure: Message | None, *, at_once: bool, seconds: float) -> None:
    """Unless `at_once`, a server goes offline only after the configured number of failures in a row."""
    before = server.status
    server.last_checked, server.last_error = now(), failure
    server.failure_count = server.failure_count + 1 if failure else 0
    if not failure:
        server.status = ONLINE
    elif at_once or server.failure_count >= settings.load().agent_offline_failure_count:
        server.status = OFFLINE
    _show(server, seconds)
    if server.status != before:
        events.emit_updated()
    if not failure:
        end_alert(server)
    elif server.status == OFFLINE and not server.alerted and not server.paused:
        server.alerted = True
        text = OFFLINE_TEXT(server=server.name, reason=failure)
        details = {"server": server.name, "serverId": server.id, "status": OFFLINE}
        notifications.notify(NOTIFICATION, str(server.id), "critical", OFFLINE_TITLE(), text, **details)


def end_alert(server: Server) -> None:
    """It has recovered, or is no longer watched."""
    if server.alerted:
        server.alerted = False
        notifications.dismiss(NOTIFICATION, str(server.id))


def forget(server: Server) -> None:
    end_alert(server)
    after_commit(cache.forget, cache.health_key(server.id))


def _show(server: Server, seconds: float) -> None:
    shown = {
        "status": server.status,
        "error": server.last_error.text() if server.last_error else "",
        "failureCount": server.failure_count,
        "durationMs": round(seconds * 1000),
        "checkedAt": rfc3339(server.last_checked),
    }
    after_commit(cache.show_health, server.id, to_json(shown))
