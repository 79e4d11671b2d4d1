"""The difference between a target's stored rows and the rows just read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from core.rows import Row


class Stored(NamedTuple):
    id: int
    first_seen: datetime
    since: datetime
    row: Row


class Replacement(NamedTuple):
    """A new version of a stored row. `since` stays the old one's when the period carries on."""

    id: int
    first_seen: datetime
    since: datetime
    fingerprint: int
    row: Row


@dataclass
class Difference:
    added: dict[int, Row]
    replaced: list[Replacement] = field(default_factory=list)
    closed_ids: list[int] = field(default_factory=list)
    removed: int = 0


def distinct(fingerprints: Sequence[int], rows: Sequence[Row]) -> dict[int, Row]:
    """Rows by fingerprint, without repeats. Of two spellings of one row, the first stays."""
    identities = [row.identity() for row in rows]
    if len(set(identities)) == len(rows):
        return dict(zip(fingerprints, rows, strict=True))
    first = {identity: position for position, identity in reversed(list(enumerate(identities)))}
    return {fingerprints[position]: rows[position] for position in sorted(first.values())}


def compare(outdated: Iterable[Stored], fresh: Mapping[int, Row], read_at: datetime) -> Difference:
    """Pair the stored rows that the read no longer shows with the read's rows that are not stored."""
    unpaired = {stored.row.identity(): stored for stored in outdated}
    if not unpaired:
        return Difference(dict(fresh))
    difference = Difference({})
    for fingerprint, row in fresh.items():
        stored = unpaired.pop(row.identity(), None)
        if stored is None:
            difference.added[fingerprint] = row
            continue
        continues = row.continues(stored.row, read_at)
        if not continues:
            difference.closed_ids.append(stored.id)
        since = stored.since if continues else read_at
        difference.replaced.append(Replacement(stored.id, stored.first_seen, since, fingerprint, row))
    difference.closed_ids += [stored.id for stored in unpaired.values()]
    difference.removed = len(unpaired)
    return difference
