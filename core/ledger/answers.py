"""How sure an answer about an address is, source by source and as a whole."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from datetime import datetime
from typing import NamedTuple

from core.dhcp import Lease, Scope
from core.ledger.facts import Fact, facts_at, once_each
from core.ledger.versions import OBSERVED, SCOPE, UNCERTAIN, UNKNOWN, Source, Version, least_certain
from core.messages import Message, Phrase
from core.rows import Description

NOT_COVERED = Phrase("coverage.none", "No zone, scope or host that covers this address had been read at that time.")
NO_SCOPE = Phrase("coverage.no_scope", "The scope that covers this address was not being read at that time.")
NO_EARLIER_READ = Phrase("coverage.no_earlier_read", "No read from before that time is kept.")
NO_LATER_READ = Phrase("coverage.no_later_read", "It has not been read since. What it last showed may have changed.")
UNWATCHED = Phrase("coverage.unwatched", "It was not being read at that time. What it last showed may have changed.")
GAP = Phrase("coverage.gap", "The reads are further apart than a lease lasts, so a client may have come and gone.")
CHANGED = Phrase("coverage.changed", "It changed between these two reads.")
DISAGREE = Phrase("coverage.disagree", "Servers name different holders.")


class Coverage(NamedTuple):
    source: Source
    certainty: str
    reason: Message | None = None


class Answer(NamedTuple):
    certainty: str | None
    reason: Message | None
    facts: list[Fact]
    coverage: list[Coverage]


def answer_at(versions: Sequence[Version], at: datetime) -> Answer:
    """`versions` are all that one network ever had about one address, with the scopes and reverse zones over it."""
    facts = facts_at(versions, at)
    sources = {(version.source.kind, version.source.id): version.source for version in versions}.values()
    witnesses = {version.source for version in versions if _makes_a_witness(version, at)}
    witnesses |= {fact.version.source for fact in facts}
    coverage = [
        _coverage(source, [fact for fact in facts if fact.version.source == source])
        for source in sources
        if source.existed and source in witnesses
    ]
    sure = {each.source for each in coverage if each.certainty == OBSERVED}
    facts = once_each(facts, settled={version.claim for version in versions if version.source in sure})
    verdicts = _by_replicas(coverage, {fact.version.source for fact in facts if _is_doubt(fact)})
    return Answer(*_overall(verdicts, facts, any(source.kind == SCOPE for source in sources)), facts, coverage)


def _makes_a_witness(version: Version, at: datetime) -> bool:
    """A scope speaks for an address while its subnet has it, and a zone or region once it has had the address."""
    if version.source.kind == SCOPE:
        return version.held_at(at)
    return version.since is not None and version.since <= at


def _is_doubt(fact: Fact) -> bool:
    return fact.certainty == UNCERTAIN and not isinstance(fact.version.row, Description)


def _coverage(source: Source, facts: Sequence[Fact]) -> Coverage:
    if source.read_at is None:
        return Coverage(source, UNKNOWN, NO_EARLIER_READ())
    if source.next_read_at is None:
        return Coverage(source, UNKNOWN, UNWATCHED() if source.unwatched else NO_LATER_READ())
    if any(map(_is_doubt, facts)):
        return Coverage(source, UNCERTAIN, CHANGED())
    rows = [fact.version.row for fact in facts]
    apart = (source.next_read_at - source.read_at).total_seconds()
    room_for_a_lease = any(isinstance(row, Scope) and 0 < row.lease_duration_seconds < apart for row in rows)
    if room_for_a_lease and not any(isinstance(row, Lease) for row in rows):
        return Coverage(source, UNKNOWN, GAP())
    return Coverage(source, OBSERVED)


def _by_replicas(coverage: Sequence[Coverage], doubted: Collection[Source]) -> list[Coverage]:
    """One verdict for each set of replicas: a doubt that none of them settled, or else their most certain."""
    groups: dict[Hashable, list[Coverage]] = defaultdict(list)
    for each in coverage:
        groups[each.source.replicas].append(each)
    return [
        min(group, key=lambda each: (each.source not in doubted, each.certainty != OBSERVED, each.certainty == UNKNOWN))
        for group in groups.values()
    ]


def _overall(verdicts: Sequence[Coverage], facts: Sequence[Fact], is_leased: bool) -> tuple[str, Message | None]:
    """Where DHCP hands out the address, a zone that has not been read since does not make its holder unknown."""
    deciding = [each for each in verdicts if each.source.kind == SCOPE or not is_leased]
    if not deciding:
        return UNKNOWN, NO_SCOPE() if verdicts else NOT_COVERED()
    doubts = [each for each in verdicts if each.certainty == UNCERTAIN]
    if not is_leased and doubts:
        return UNCERTAIN, CHANGED()
    certainty = least_certain(each.certainty for each in (*deciding, *doubts))
    holders = {row.mac for fact in facts if fact.is_holder and isinstance(row := fact.version.row, Lease)}
    if certainty == OBSERVED and len(holders) > 1:
        return UNCERTAIN, DISAGREE()
    return certainty, next(each.reason for each in (*deciding, *doubts) if each.certainty == certainty)
