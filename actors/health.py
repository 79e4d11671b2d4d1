"""Whether a server answers."""

import uuid
from contextlib import closing

from actors.sources import connect
from actors.sources.deadline import within
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.servers import Endpoint
from core.times import now
from db import audit, events, notifications, servers, settings
from db.app import transaction
from db.audit import Caller
from db.models.servers import OFFLINE, ONLINE, Server

NOTIFICATION = "agent_health"
OFFLINE_TITLE = Phrase("agent_offline.title", "Agent offline")
OFFLINE_TEXT = Phrase("agent_offline", "{server} is offline. {reason}")


def probe(endpoint: Endpoint) -> Message | None:
    """Why a server with these details could not be used, if it could not."""
    with transaction():
        seconds = settings.load().agent_connection_timeout_seconds
    try:
        with closing(connect(endpoint)) as source, within(seconds):
            source.check()
            source.probe()
    except SourceFailure as failure:
        return failure.message
    return None


def ping(server_id: uuid.UUID, caller: Caller, *, automatic: bool) -> Message | None:
    """Test a registered server and note the result. A failed manual test marks it offline at once."""
    with transaction():
        server = servers.get(server_id)
    try:
        failure = probe(server.endpoint)
    except SourceFailure as unreadable_key:
        failure = unreadable_key.message
    with transaction():
        note_check(servers.get(server_id, lock=True), failure, at_once=not automatic)
        if not automatic:
            result = "failed" if failure else "success"
            audit.record(caller, "Server", "Checked server health", server.name, result, serverId=server.id)
    return failure


def note_check(server: Server, failure: Message | None, *, at_once: bool) -> None:
    """Unless `at_once`, a server goes offline only after the configured number of failures in a row."""
    before = server.status
    server.last_checked, server.last_error = now(), failure
    server.failure_count = server.failure_count + 1 if failure else 0
    if not failure:
        server.status = ONLINE
    elif at_once or server.failure_count >= settings.load().agent_offline_failure_count:
        server.status = OFFLINE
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
