"""Hosts, as versions like any other row's. Conditions are on the columns `h.address`, `h.name` and `h.mac`."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from core.ledger.versions import REGION, Host, Source, Version
from db.app import sql
from db.hosts.runs import UNREAD_REGIONS

_COLUMNS = """g.id AS region_id, g.name AS region, g.network, h.id, host(h.address) AS address, h.name, h.mac,
    h.last_observed, CASE WHEN %(listeners)s THEN h.listeners END AS listeners"""


def current_hosts(
    condition: str, params: Mapping[str, Any], *, listeners: bool = False, most: int | None = None
) -> list[Version]:
    rows = sql(
        f"""SELECT {_COLUMNS}, h.status, NULL AS ended_at, h.last_observed AS read_at, NULL AS next_read_at,
            h.status = 'failed' OR g.id IN {UNREAD_REGIONS} AS failing, false AS unwatched, false AS in_gap, coalesce((
                SELECT first_observed FROM host_periods p WHERE (address, region_id) = (h.address, h.region_id)
                    AND (name, mac) = (h.name, h.mac) ORDER BY first_observed DESC LIMIT 1
            ), h.last_observed) AS first_observed
        FROM hosts h JOIN regions g ON g.id = h.region_id
        WHERE g.deleted_at IS NULL AND ({condition}) LIMIT %(most)s""",
        **params,
        listeners=listeners,
        most=most,
    )
    return list(map(_version, rows))


def host_periods(
    condition: str, params: Mapping[str, Any], at: datetime, *, listeners: bool = False, most: int | None = None
) -> list[Version]:
    """With `most`, only those that bear on the moment. A period's first and last samples stand for its reads."""
    bearing = "h.first_observed <= coalesce(around.ended_at, %(at)s) AND coalesce(h.ended_at > %(at)s, true)"
    rows = sql(
        f"""SELECT {_COLUMNS}, NULL AS status, h.first_observed, h.ended_at, h.unwatched, false AS failing,
            coalesce(around.unwatched AND around.last_observed < %(at)s, false) AS in_gap,
            CASE WHEN around.last_observed <= %(at)s THEN around.last_observed
                ELSE around.first_observed END AS read_at,
            CASE WHEN around.last_observed >= %(at)s THEN around.last_observed
                WHEN NOT around.unwatched THEN around.ended_at END AS next_read_at
        FROM host_periods h JOIN regions g ON g.id = h.region_id LEFT JOIN LATERAL (
            SELECT * FROM host_periods WHERE (address, region_id) = (h.address, h.region_id)
                AND first_observed <= %(at)s ORDER BY first_observed DESC, id DESC LIMIT 1
        ) around ON coalesce(around.ended_at > %(at)s, true)
        WHERE ({condition}) AND {bearing if most else "true"} LIMIT %(most)s""",
        **params,
        at=at,
        listeners=listeners,
        most=most,
    )
    return list(map(_version, rows)) if listeners else _joined(map(_version, rows))


def _joined(periods: Iterable[Version]) -> list[Version]:
    """Periods that differ only in their listeners are one to a caller who is not shown those."""
    joined: list[Version] = []
    for period in sorted(periods, key=lambda each: (each.source.id, each.address, each.since, each.id)):
        last = joined[-1] if joined else None
        if last and (last.claim, last.until) == (period.claim, period.since) and not last.unwatched:
            joined[-1] = period._replace(id=last.id, since=last.since)
        else:
            joined.append(period)
    return joined


def _version(row: Any) -> Version:
    reads = row.read_at, row.next_read_at, row.read_at is not None, row.failing, row.in_gap
    source = Source(REGION, row.region_id, row.region, None, row.region, row.network, row.region_id, *reads)
    host = Host(row.name, row.mac, row.status, row.listeners)
    period = row.first_observed, row.ended_at
    return Version(source, row.id, *period, None, row.address, host, row.last_observed, row.unwatched)
