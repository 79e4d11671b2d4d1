"""How Netledger itself is doing: for `netledger status`, its API route, its page and the metrics."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import redis

from actors import presence
from actors.broker import backlog
from actors.watch import REDIS_DOWN
from core import refresh
from core.config import config
from core.hosts.config import COLLECT, SYNC
from core.messages import Message, Phrase
from core.schedules import DAY, next_boundary
from core.times import EPOCH, now
from db import heartbeats, schedules, servers, status
from db.hosts import config as host_config
from db.hosts import regions

MOST_UNITS = 100

TITLES = {
    refresh.ALL_DNS: Phrase("schedule.dns", "Refresh of DNS"),
    refresh.ALL_DHCP: Phrase("schedule.dhcp", "Refresh of DHCP"),
    COLLECT: Phrase("schedule.collect", "Collection of hosts"),
    SYNC: Phrase("schedule.sync", "Sync of hosts"),
}
OWN_SCHEDULE = Phrase("schedule.server", "Sync of {server}")


class Queue(NamedTuple):
    """`messages` and `oldest_seconds` are None while Redis is down."""

    name: str
    workers: int
    messages: int | None
    oldest_seconds: float | None
    waiting_units: int
    running_units: int


class Timing(NamedTuple):
    name: str
    title: Message
    interval_minutes: int
    last_run_at: datetime | None
    next_run_at: datetime | None


class Status(NamedTuple):
    problems: list[Message]
    processes: Sequence[Any]
    queues: list[Queue]
    running_units: Sequence[Any]
    schedules: list[Timing]

    @property
    def status(self) -> str:
        return "degraded" if self.problems else "ok"


def read_status() -> Status:
    alive, units = heartbeats.alive(), status.unit_counts()
    queues = [
        Queue(
            name,
            sum(name in process.queues for process in alive),
            *_waiting(name),
            units.get((name, False), 0),
            units.get((name, True), 0),
        )
        for name in presence.QUEUES
    ]
    problems = [text for _, text in presence.missing(alive).values()]
    if any(queue.messages is None for queue in queues):
        problems.insert(0, REDIS_DOWN())
    return Status(problems, alive, queues, status.running_units(MOST_UNITS), _timetable())


def _waiting(queue: str) -> tuple[int | None, float | None]:
    try:
        count, sent_at = backlog(queue)
    except redis.RedisError:
        return None, None
    return count, round(max(0, time.time() - sent_at), 1) if sent_at else 0.0


def _timetable() -> list[Timing]:
    planned = [
        (refresh.ALL_DNS, TITLES[refresh.ALL_DNS](), config().dns_interval),
        (refresh.ALL_DHCP, TITLES[refresh.ALL_DHCP](), config().dhcp_interval),
    ]
    if regions.oldest_first():
        hosts = host_config.load()
        planned += [(schedules.of_hosts(kind), TITLES[kind](), hosts.interval(kind)) for kind in (COLLECT, SYNC)]
    for server in servers.on_own_schedule():
        planned.append((schedules.of_server(server.id), OWN_SCHEDULE(server=server.name), server.interval))

    stored, minute = schedules.by_name(), now().replace(second=0, microsecond=0)
    timetable = []
    for name, title, interval in planned:
        row, minutes = stored.get(name), interval // timedelta(minutes=1)
        anchor = row.anchor if row and row.interval_minutes == minutes else minute
        # Only intervals of several days depend on the anchor, so the others share a cache entry.
        due = _next_run(interval, minute, config().timezone, anchor if interval > DAY else EPOCH) if interval else None
        timetable.append(Timing(name, title, minutes, row.last_boundary if row else None, due))
    return timetable


_next_run = lru_cache(maxsize=1024)(next_boundary)
