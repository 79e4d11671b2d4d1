"""Zones and scopes as witnesses: whose they are, and when they were read."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from core.ledger.versions import SCOPE, ZONE, Source
from core.servers import DNS
from db.app import sql


class Edge(NamedTuple):
    """Where a period begins or ends. `unwatched` says that no read ended it: Netledger stopped reading its target."""

    previous_read_at: datetime | None
    unwatched: bool = False


def previous_read(target: str, moment: str, comparison: str = "<=") -> str:
    """SQL for a target's last successful read up to a moment."""
    return f"""(SELECT (SELECT max(time) FROM unnest(times) time WHERE time {comparison} {moment})
        FROM target_reads WHERE target_reads.target_id = {target} AND day <= {moment}::date
        AND {moment} {comparison.replace("<", ">")} ANY(times) ORDER BY day DESC LIMIT 1)"""


def next_read(target: str, moment: str) -> str:
    """SQL for a target's first successful read from a moment on."""
    return f"""(SELECT (SELECT min(time) FROM unnest(times) time WHERE time >= {moment})
        FROM target_reads WHERE target_reads.target_id = {target} AND day >= {moment}::date
        AND {moment} <= ANY(times) ORDER BY day LIMIT 1)"""


def _listed(moment: str) -> str:
    held = f"target_id = t.id AND since <= {moment}"
    tests = [
        f"EXISTS (SELECT FROM {kind} WHERE {held} OFFSET 0)"
        f" OR EXISTS (SELECT FROM {kind}_history WHERE {held} AND until > {moment} OFFSET 0)"
        for kind in ("zones", "scopes")
    ]
    return f"({' OR '.join(tests)})"


_WHOSE = "t.id, t.key, s.id, s.name, s.role, s.network, s.replica_group, s.partner_id"
_LATEST = f"""SELECT {_WHOSE}, t.read_at, NULL, t.removed_at IS NULL, t.error IS NOT NULL
    FROM targets t JOIN servers s ON s.id = t.server_id WHERE t.id = ANY(%(ids)s)"""
# The read that found a target gone says nothing about the time after it.
_AROUND = f"""SELECT {_WHOSE}, CASE WHEN {_listed("before")} THEN before END, {next_read("t.id", "%(at)s")},
        {_listed("%(at)s")}, false
    FROM targets t JOIN servers s ON s.id = t.server_id,
        LATERAL (SELECT {previous_read("t.id", "%(at)s")} AS before OFFSET 0) read
    WHERE t.id = ANY(%(ids)s)"""


def load_sources(target_ids: Collection[int], at: datetime | None) -> dict[int, Source]:
    """With their reads on either side of `at`, or else with their latest."""
    rows = sql(_AROUND if at else _LATEST, ids=list(target_ids), at=at) if target_ids else ()
    return {row[0]: _source(*row) for row in rows}


def edges_at(moments: Collection[tuple[Any, datetime]]) -> dict[tuple[Any, datetime | None], Edge]:
    """By target and moment."""
    rows = sql(
        f"""SELECT id, at, {previous_read("t.id", "at", "<")},
            {next_read("t.id", "at")} IS DISTINCT FROM at AND NOT {_listed("at")}
        FROM unnest(%(ids)s::bigint[], %(times)s::timestamptz[]) t (id, at)""",
        ids=[target_id for target_id, _ in moments],
        times=[moment for _, moment in moments],
    )
    return {(target_id, moment): Edge(*edge) for target_id, moment, *edge in rows}


def _source(target_id: int, key: str, server_id: Any, server: str, role: str, network: str, *rest: Any) -> Source:
    replica_group, partner_id, *reads = rest
    servers = (replica_group or server_id) if role == DNS else min(server_id, partner_id or server_id)
    kind = ZONE if role == DNS else SCOPE
    return Source(kind, target_id, key, server_id, server, network, (network, servers, key), *reads)
