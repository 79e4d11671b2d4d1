"""A row over time, and the reads that bear on it."""

import uuid
from collections.abc import Hashable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from core.dhcp import Lease
from core.dns import Record
from core.rows import Row

OBSERVED = "observed"
UNCERTAIN = "uncertain"
UNKNOWN = "unknown"
CERTAINTIES = (OBSERVED, UNCERTAIN, UNKNOWN)

BEFORE = "before"
AFTER = "after"

ZONE = "zone"
SCOPE = "scope"
REGION = "region"


class Host(Row, frozen=True):
    kind = "hosts"

    name: str
    mac: str
    state: str | None
    listeners: list[dict[str, Any]] | None


class Source(NamedTuple):
    """A zone or scope of one server, or a region, with its successful reads on either side of the time in question.

    Sources with equal `replicas` should hold the same rows. `read_at` is None where no earlier read is kept.
    `existed` is false before it was first listed and while it is removed. `unwatched` says that it is known to have
    gone unread at that time, so that a later read counts for nothing.
    """

    kind: str
    id: int | uuid.UUID
    name: str
    server_id: uuid.UUID | None
    server_name: str
    network: str
    replicas: Hashable
    read_at: datetime | None
    next_read_at: datetime | None = None
    existed: bool = True
    failing: bool = False
    unwatched: bool = False


class Version(NamedTuple):
    """`since` is the first read that showed it, and `until` the first that did not.

    Only hosts store `last_seen`, and `unwatched`, which says that `until` is no such read.
    """

    source: Source
    id: int
    since: datetime | None
    until: datetime | None
    renewed_at: datetime | None
    address: str | None
    row: Row
    last_seen: datetime | None = None
    unwatched: bool = False

    @property
    def name(self) -> str:
        """A record's is its full name, except that a PTR may be named as its address."""
        row = self.row
        if not isinstance(row, Record):
            return row.hostname if isinstance(row, Lease) else getattr(row, "name", "")
        if row.name == "@":
            return self.source.name
        return row.name[:-1] if row.name.endswith(".") else f"{row.name}.{self.source.name}"

    @property
    def claim(self) -> Hashable:
        """Equal for the copies of one fact on replicas or failover partners."""
        row = self.row
        if isinstance(row, Lease | Host):
            what: Hashable = (row.mac, self.name, row.state)
        else:
            what = row.identity() if isinstance(row, Record) else row
        return self.source.replicas, self.address, what

    def held_at(self, moment: datetime) -> bool:
        return self.since is not None and self.since <= moment and (self.until is None or moment < self.until)


def least_certain(certainties: Iterable[str]) -> str:
    return max(certainties, key=CERTAINTIES.index, default=UNKNOWN)
