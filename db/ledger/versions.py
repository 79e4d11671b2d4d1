"""Finds versions of rows, in the snapshot and in history alike."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from core.addresses import Network
from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.ledger.versions import Host, Version
from core.rows import Row
from db.app import sql
from db.ledger.sources import load_sources, next_read
from db.statements import columns_of

# What a caller must be allowed, to see each kind of row.
PERMISSIONS: dict[type[Row], str] = {
    **dict.fromkeys((Lease, Reservation), "dhcp.read"),
    Host: "hosts.read",
    **dict.fromkeys((Record, Zone), "dns.read"),
    **dict.fromkeys((Scope, Exclusion), "dhcp.read"),
}
_ADDRESSES: dict[type[Row], str] = {Record: "address", Lease: "ip", Reservation: "ip"}
# As a join, so that the planner can look each target up once.
_AROUND = f"""JOIN LATERAL (SELECT {next_read("r.target_id", "%(at)s")} AS next_read_at OFFSET 0) read
    ON since <= coalesce(next_read_at, %(at)s)"""


class Lookup(NamedTuple):
    """`order` is that of the index which serves the condition: with it, a limit never tempts the planner to scan."""

    kind: type[Row]
    condition: str
    order: str = ""


class Finder:
    """Gathers the rows of several lookups: those of the latest snapshot, or those that bear on the moment `at`.

    With `whole_history` it takes every version. `most` limits each lookup, and `truncated` says that it did.
    """

    def __init__(self, at: datetime | None, *, whole_history: bool = False, most: int | None = None) -> None:
        self.at = at
        self.truncated = False
        self._whole_history = whole_history
        self._most = most
        self._found: dict[tuple[type[Row], int, datetime], Any] = {}

    def find(self, lookup: Lookup, params: Mapping[str, Any]) -> int:
        """Returns how many rows the lookup has."""
        parts = [self._select(lookup, past=False)]
        if self.at or self._whole_history:
            parts.append(self._select(lookup, past=True))
        rows = sql(" UNION ALL ".join(parts), **params, at=self.at, most=self._most).all()
        self.truncated |= len(rows) >= (self._most or len(rows) + 1)
        self._found.update(((lookup.kind, row[1], row[2]), row) for row in rows)
        return len(rows)

    def versions(self) -> list[Version]:
        sources = load_sources({row[0] for row in self._found.values()}, self.at)
        return [
            Version(sources[target_id], row_id, since, until, renewed_at, address, kind(*values))
            for (kind, _, _), (target_id, row_id, since, until, renewed_at, address, *values) in self._found.items()
        ]

    def _select(self, lookup: Lookup, *, past: bool) -> str:
        kind, is_moment = lookup.kind, self.at and not self._whole_history
        unended = "AND until > %(at)s" if is_moment and past else ""
        order = f"ORDER BY {lookup.order}" if lookup.order else ""
        # OFFSET keeps the test of each row's reads out of a scan, which can then run in parallel.
        return f"""(SELECT target_id, id, since, {"until" if past else "NULL::timestamptz"}, renewed_at,
                host({_ADDRESSES.get(kind, "NULL")}), {columns_of(kind)}
            FROM (SELECT * FROM {kind.kind}{"_history" if past else ""} WHERE ({lookup.condition}) {unended}
                {"OFFSET 0" if is_moment and not order else ""}) r {_AROUND if is_moment else ""}
            {order} LIMIT %(most)s)"""


def in_network(network: Network) -> tuple[list[Lookup], dict[str, Any]]:
    """The lookups of everything about some addresses, and their parameters."""
    scope_ids = sql(
        """SELECT target_id FROM scopes WHERE subnet && %(network)s
        UNION SELECT target_id FROM scopes_history WHERE subnet && %(network)s""",
        network=str(network),
    ).scalars()
    in_scopes = "target_id = ANY(%(scopes)s::bigint[])"
    lookups = [
        Lookup(Record, "address <<= %(network)s", "address"),
        Lookup(Lease, f"{in_scopes} AND ip <<= %(network)s", "target_id, ip"),
        Lookup(Reservation, "ip <<= %(network)s", "ip"),
        Lookup(Scope, f"{in_scopes} AND subnet && %(network)s"),
    ]
    return lookups, {"network": str(network), "scopes": list(scope_ids)}
