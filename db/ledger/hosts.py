"""Hosts, as versions like any other row's. Conditions are on the columns `h.address`, `h.name` and `h.mac`."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from core.ledger.versions import REGION, Host, Source, Version
from db.app import sql

_COLUMNS = """g.id AS region_id, g.name AS region, g.network, h.id, host(h.address) AS address, h.name, h.mac,
    h.first_observed, h.last_observed, CASE WHEN %(listeners)s THEN h.listeners END AS listeners"""


def current_hosts(
    condition: str, params: Mapping[str, Any], *, listeners: bool = False, most: int | None = None
) -> list[Version]:
    rows = sql(
        f"""SELECT {_COLUMNS}, h.status, NULL AS ended_at, h.last_observed AS read_at, NULL AS next_read_at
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
    # Deleting a region ends its periods too, but is no sample.
    watched = "coalesce(around.ended_at < g.deleted_at - interval '1 minute', true)"
    rows = sql(
        f"""SELECT {_COLUMNS}, NULL AS status, h.ended_at,
            CASE WHEN around.last_observed <= %(at)s THEN around.last_observed
                ELSE around.first_observed END AS read_at,
            CASE WHEN around.last_observed >= %(at)s THEN around.last_observed
                WHEN {watched} THEN around.ended_at END AS next_read_at
        FROM host_periods h JOIN regions g ON g.id = h.region_id LEFT JOIN LATERAL (
            SELECT * FROM host_periods WHERE (address, region_id) = (h.address, h.region_id)
                AND first_observed <= %(at)s ORDER BY first_observed DESC LIMIT 1
        ) around ON coalesce(around.ended_at > %(at)s, true)
        WHERE ({condition}) AND {bearing if most else "true"} LIMIT %(most)s""",
        **params,
        at=at,
        listeners=listeners,
        most=most,
    )
    return list(map(_version, rows))


def _version(row: Any) -> Version:
    reads = row.read_at, row.next_read_at, row.read_at is not None
    source = Source(REGION, row.region_id, row.region, None, row.region, row.network, row.region_id, *reads)
    host = Host(row.name, row.mac, row.status, row.listeners)
    return Version(source, row.id, row.first_observed, row.ended_at, None, row.address, host, row.last_observed)
