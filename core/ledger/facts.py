"""What can be said of rows at one moment."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from core.dhcp import NEVER, Exclusion, Lease, Scope
from core.dns import Record, without_serial
from core.ledger.changes import is_renewal, kind_name
from core.ledger.versions import AFTER, BEFORE, CERTAINTIES, OBSERVED, UNCERTAIN, UNKNOWN, Version
from core.rows import Description


@dataclass(slots=True)
class Fact:
    """A version, seen from the moment `at`. `certainty` is None for the latest snapshot, which claims no moment."""

    version: Version
    at: datetime
    certainty: str | None = None
    side: str | None = None
    also_on: list[str] = field(default_factory=list)

    @property
    def read_at(self) -> datetime | None:
        """The read that showed it."""
        return self.version.source.next_read_at if self.side == AFTER else self.version.source.read_at

    @property
    def renewed_later(self) -> bool:
        """Whether the stored expiry or serial is from after that read. The one that it replaced is not kept."""
        renewed_at = self.version.renewed_at
        return renewed_at is not None and renewed_at > max(self.at, self.read_at or self.at)

    @property
    def expired(self) -> bool:
        row = self.version.row
        if not isinstance(row, Lease):
            return False
        # A lease is renewed in place only if it had not run out by the read that showed the renewal.
        return row.state == "Expired" or (not self.renewed_later and (row.expires_at or NEVER) < self.at)

    @property
    def is_holder(self) -> bool:
        row = self.version.row
        if not isinstance(row, Lease) or self.certainty == UNKNOWN:
            return False
        return not (self.expired or row.declined or row.state == "ReservedInactive")

    def describe(self) -> dict[str, Any]:
        source = self.version.source
        return {
            **self._values(),
            "kind": kind_name(type(self.version.row)),
            "id": source.id if isinstance(self.version.row, Description) else self.version.id,
            "name": self.version.name,
            "address": self.version.address,
            "network": source.network,
            "source_id": source.id,
            "source_name": source.name,
            "server_id": source.server_id,
            "server_name": source.server_name,
            "also_on": self.also_on,
            "since": self.version.since,
            "read_at": self.read_at,
            "age_seconds": self.read_at and round(abs((self.at - self.read_at).total_seconds())),
            "failing": source.failing,
            "next_read_at": None if self.side == AFTER else source.next_read_at,
            "certainty": self.certainty,
            "side": self.side,
        }

    def _values(self) -> dict[str, Any]:
        row = self.version.row
        values = msgspec.structs.asdict(row)
        if isinstance(row, Record):
            values["value"] = " ".join(without_serial(row.value)) if self.renewed_later else row.value
        elif isinstance(row, Lease):
            values |= {"expired": self.expired, "holder": self.is_holder}
            if self.renewed_later:
                values["expires_at"] = None
        elif isinstance(row, Scope):
            values["value"] = row.subnet
        elif isinstance(row, Exclusion):
            values["value"] = f"{row.start_ip} - {row.end_ip}"
        return values


def facts_at(versions: Iterable[Version], at: datetime) -> list[Fact]:
    """The versions that the reads on either side of the moment showed."""
    facts = [Fact(version, at, *verdict) for version in versions if (verdict := _judge(version, at))]
    return list(_join_renewals(facts))


def once_each(facts: Iterable[Fact], settled: Collection[Hashable] = ()) -> list[Fact]:
    """Merge the copies that replicas hold, keeping the most certain and then the freshest.

    `settled` are claims about which a replica has the last word, so that a vaguer copy says nothing more.
    """
    ranked = sorted(facts, key=_rank)
    settled = {*settled, *(fact.version.claim for fact in ranked if fact.certainty == OBSERVED)}
    kept: dict[Hashable, Fact] = {}
    for fact in ranked:
        claim = fact.version.claim
        if fact.certainty in (UNCERTAIN, UNKNOWN) and claim in settled:
            continue
        if (first := kept.setdefault((claim, fact.side, fact.expired), fact)) is not fact:
            first.also_on.append(fact.version.source.server_name)
    return list(kept.values())


def _rank(fact: Fact) -> tuple[int, float]:
    return CERTAINTIES.index(fact.certainty or OBSERVED), -fact.read_at.timestamp() if fact.read_at else 0


def _judge(version: Version, at: datetime) -> tuple[str, str | None] | None:
    """Its certainty, and which side it is on. None if no read near the moment showed it."""
    next_read_at = version.source.next_read_at
    if version.source.read_at is None:
        return None
    if not version.held_at(at):
        appeared = version.since and next_read_at and at < version.since <= next_read_at
        return (UNCERTAIN, AFTER) if appeared and not isinstance(version.row, Description) else None
    if next_read_at is None:
        return UNKNOWN, BEFORE
    return (OBSERVED, None) if version.held_at(next_read_at) else (UNCERTAIN, BEFORE)


def _join_renewals(facts: list[Fact]) -> Iterator[Fact]:
    """A lease that was due to run out between two reads has two periods. Until it was due, both reads agree."""
    later = {(fact.version.source.id, fact.version.id): fact for fact in facts if fact.side == AFTER}
    for fact in facts:
        if fact.side != AFTER:
            key = fact.version.source.id, fact.version.id
            after = later.get(key)
            if after and is_renewal(fact.version.row, after.version.row) and not (fact.expired or after.expired):
                fact.certainty, fact.side = OBSERVED, None
                del later[key]
            yield fact
    yield from later.values()
