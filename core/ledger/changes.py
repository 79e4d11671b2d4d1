"""What a difference between two reads means to a person."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import msgspec
import xxhash

from core.dhcp import Lease
from core.dns import Record, Zone
from core.rows import Row

ADDED = "added"
CHANGED = "changed"
REMOVED = "removed"
FIRST_SYNC = "first_sync"
ACTIONS = (ADDED, CHANGED, REMOVED, FIRST_SYNC)

# The kind of a first sync, which is about a whole server.
SERVER = "server"


class Change(NamedTuple):
    before: Row | None
    after: Row | None

    @property
    def action(self) -> str:
        return ADDED if self.before is None else REMOVED if self.after is None else CHANGED

    def subject(self, target_key: str) -> int | None:
        """A number that the DNS changes to one name and type share, on whichever server."""
        row = self.after or self.before
        if not isinstance(row, Record | Zone):
            return None
        return xxhash.xxh3_64_intdigest(f"{target_key.lower()} {_slot(row)}".encode()) >> 1


def kind_name(kind: type[Row]) -> str:
    """As the API spells it."""
    return kind.kind.removesuffix("s")


def changes_between(ended: Iterable[Row], begun: Iterable[Row]) -> Iterator[Change]:
    """Pair the versions that a read ended with those that it began. A name whose one value gave way is one change."""
    earlier = {row.identity(): row for row in ended}
    slots: dict[Hashable, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for row in begun:
        if (before := earlier.pop(row.identity(), None)) is None:
            slots[_slot(row)][1].append(row)
        elif not is_renewal(before, row):
            yield Change(before, row)
    for row in earlier.values():
        slots[_slot(row)][0].append(row)
    for removed, added in slots.values():
        if len(removed) == len(added) == 1:
            yield Change(removed[0], added[0])
        else:
            yield from (Change(row, None) for row in removed)
            yield from (Change(None, row) for row in added)


def is_renewal(before: Row, after: Row) -> bool:
    """Whether two leases differ at most in their expiry."""
    if not isinstance(before, Lease) or not isinstance(after, Lease):
        return False
    return msgspec.structs.replace(before, expires_at=after.expires_at) == after


def _slot(row: Row) -> Hashable:
    return (row.name.lower(), row.type) if isinstance(row, Record) else row.identity()
