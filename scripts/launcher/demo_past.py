"""Gives the demo the week before its first start, as if its servers had been read every hour."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import datetime, timedelta

from msgspec.structs import replace

from actors.sources import connect
from actors.sources.deadline import within
from core.config import config
from core.dhcp import NEVER, Lease, Scope
from core.rows import Content, Description, Row
from core.servers import DHCP, DNS
from core.times import now
from db import capacity, servers, targets
from db.app import create_app, db, transaction
from db.models.servers import Server
from scripts.fleet import Fleet
from scripts.fleet.demo import step_demo

HOURS = 8 * 24
HOURS_BETWEEN_CHANGES = 8
STEPS_AT_ONCE = 6

Snapshot = dict[Description, Content]


def write_past(fleet: Fleet, variables: Mapping[str, str]) -> None:
    """`variables` are those of the demo's stack, whose servers are registered and have not been read yet."""
    os.environ.update(variables)
    config.cache_clear()
    latencies = {agent: agent.latency for agent in fleet.agents.values()}
    for agent in latencies:
        agent.latency = 0
    with create_app().app_context():
        with transaction():
            registered = servers.with_roles((DNS, DHCP))
        _replay(fleet, registered)
        db.engine.dispose()
    for agent, latency in latencies.items():
        agent.latency = latency


def _replay(fleet: Fleet, registered: Sequence[Server]) -> None:
    start = now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=HOURS)
    for first in range(0, HOURS, HOURS_BETWEEN_CHANGES):
        for _ in range(STEPS_AT_ONCE):
            step_demo(fleet)
        times = [start + timedelta(hours=first + hour) for hour in range(HOURS_BETWEEN_CHANGES)]
        for server in registered:
            snapshot = _read(server)
            with transaction():
                targets.store_listing(server.id, list(snapshot), times[0])
                known = {target.name: target for target in targets.stalest_first(server.id)}
                contents = {known[place.key].id: _as_then(place, held, times[0]) for place, held in snapshot.items()}
                for at in times:
                    targets.store_reads([targets.Read(target, at, contents[target.id]) for target in known.values()])
                capacity.sample_usage(times[0])


def _read(server: Server) -> Snapshot:
    with closing(connect(server.endpoint)) as source, within(60):
        return {place: source.read_again(place.key) for place in source.list_targets()}


def _as_then(place: Description, content: Content, at: datetime) -> Content:
    """The simulated clock cannot be set back, so each lease is given an expiry that lasts until the next change."""
    if not isinstance(place, Scope):
        return content
    expires_at = at + timedelta(hours=HOURS_BETWEEN_CHANGES, seconds=place.lease_duration_seconds)

    def dated(row: Row) -> Row:
        return (
            replace(row, expires_at=expires_at) if isinstance(row, Lease) and (row.expires_at or NEVER) < NEVER else row
        )

    return Content({kind: list(map(dated, rows)) for kind, rows in content.rows.items()})
