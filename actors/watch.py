"""Automatic health checks, of the servers and of Redis."""

import threading

from actors import health
from actors.broker import in_worker
from actors.duties import duty
from actors.engine.leases import stopping
from core.messages import Phrase
from db import events, notifications, servers, settings, tasks
from db.app import transaction
from db.health import claim_next
from db.models.servers import Server
from db.runtime import client

PLATFORM = "platform_service"
REDIS_DOWN_TITLE = Phrase("redis_down.title", "Redis cannot be reached")
REDIS_DOWN = Phrase("redis_down", "Netledger cannot reach Redis. No refresh or edit can start until it is back.")


@duty(every_seconds=5)
def check_servers() -> None:
    """A round. Every worker joins in, and a check whose worker died is made again when its lease ends."""
    with transaction():
        limits = settings.load()
        first = claim_next(limits)
    if first is None:
        return
    threads = [
        threading.Thread(target=in_worker(_check_until_none_is_due), args=[server], daemon=True)
        for server in (first, *[None] * (limits.agent_health_check_concurrency - 1))
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with transaction():
        events.emit_updated()


@duty(every_seconds=10)
def check_redis() -> None:
    note_redis(client.is_reachable())


def note_redis(is_reachable: bool) -> None:
    """PostgreSQL has no such notification: it could not be stored until the moment that dismisses it."""
    with transaction():
        if is_reachable:
            notifications.dismiss(PLATFORM, "redis")
        elif not notifications.is_shown(PLATFORM, "redis"):
            details = {"service": "redis", "status": "offline"}
            notifications.notify(PLATFORM, "redis", "critical", REDIS_DOWN_TITLE(), REDIS_DOWN(), **details)


def _check_until_none_is_due(server: Server | None) -> None:
    while server := server or _claim():
        _check(server)
        server = None


def _claim() -> Server | None:
    with transaction():
        return None if stopping.is_set() else claim_next(settings.load())


def _check(claimed: Server) -> None:
    check = health.check(claimed, thorough=False)
    with transaction():
        if server := servers.find(claimed.id, lock=True):
            server.checking_until = None
            # While the call was out, a newer check may have ended, a sync begun, or an admin changed the server.
            is_current = (server.last_checked, server.agent_url) == (claimed.last_checked, claimed.agent_url)
            if is_current and not server.paused and not tasks.is_held(server.id):
                health.note_check(server, check.failure, at_once=False, seconds=check.seconds)
