"""All that is known of one address, network by network."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from core.addresses import Network
from core.dhcp import Exclusion
from core.dns import Zone
from core.ledger.answers import NOT_COVERED, Answer, Coverage, answer_at
from core.ledger.facts import Fact, once_each
from core.ledger.timeline import Period, periods_of
from core.ledger.versions import REGION, Host, Version, least_certain
from core.permissions import INSPECT_HOSTS
from core.times import now
from db.ledger.hosts import current_hosts, host_periods
from db.ledger.sources import Edge, edges_at
from db.ledger.versions import PERMISSIONS, Finder, Lookup, in_network

LONGEST_TIMELINE = 100

_ORDER = list(PERMISSIONS)
_AT_ADDRESS = "h.address = %(network)s"


def address_view(address: Network, at: datetime | None, permissions: Collection[str]) -> dict[str, Any]:
    """Without `at`, the latest snapshot."""
    moment = at or now()
    lookups, params = in_network(address)
    lookups.append(Lookup(Exclusion, "target_id = ANY(%(scopes)s) AND %(network)s BETWEEN start_ip AND end_ip"))
    lookups += [Lookup(Zone, "network >>= %(network)s")] if at else []
    finder = Finder(at, whole_history=True)
    for lookup in lookups:
        if PERMISSIONS[lookup.kind] in permissions:
            finder.find(lookup, params)
    versions = finder.versions()
    latest = [] if at else [version for version in versions if version.until is None]
    if PERMISSIONS[Host] in permissions:
        listeners = INSPECT_HOSTS in permissions
        versions += host_periods(_AT_ADDRESS, params, moment, listeners=listeners)
        latest += [] if at else current_hosts(_AT_ADDRESS, params, listeners=listeners)

    by_network: dict[str, list[Version]] = defaultdict(list)
    for version in versions:
        by_network[version.source.network].append(version)
    views = []
    for network in sorted({*by_network, *(version.source.network for version in latest)}):
        facts = once_each(Fact(version, moment) for version in latest if version.source.network == network)
        answer = answer_at(by_network[network], at) if at else Answer(None, None, facts, [])
        periods = periods_of(by_network[network], moment)
        if answer.facts or answer.coverage or periods:
            views.append(_network_view(network, answer, periods, moment))
    certainty = at and least_certain(view["certainty"] for view in views)
    reasons = (view["reason"] for view in views if view["certainty"] == certainty)
    return {
        "ip": str(address.network_address),
        "at": at,
        "certainty": certainty,
        "reason": at and next(reasons, NOT_COVERED()),
        "networks": views,
    }


def _network_view(network: str, answer: Answer, periods: Sequence[Period], moment: datetime) -> dict[str, Any]:
    shown = [fact for fact in answer.facts if not isinstance(fact.version.row, Zone)]
    shown.sort(key=lambda fact: (_ORDER.index(type(fact.version.row)), fact.version.since or moment, fact.version.id))
    facts = [fact.describe() for fact in shown]
    return {
        "network": network,
        "certainty": answer.certainty,
        "reason": answer.reason,
        "holders": [fact for fact in facts if fact.get("holder")],
        "facts": facts,
        "coverage": list(map(_coverage, answer.coverage)),
        "timeline": _timeline(periods[:LONGEST_TIMELINE], moment),
        "timeline_truncated": len(periods) > LONGEST_TIMELINE,
    }


def _coverage(coverage: Coverage) -> dict[str, Any]:
    source = coverage.source
    return {
        **source._asdict(),
        "source_id": source.id,
        "source_name": source.name,
        "next_read_at": source.read_at and source.next_read_at,
        "certainty": coverage.certainty,
        "reason": coverage.reason,
    }


def _timeline(periods: Sequence[Period], moment: datetime) -> list[dict[str, Any]]:
    ends = [end for each in periods for end in ((each.first, each.first.since), (each.last, each.until))]
    edges = edges_at({(version.source.id, at) for version, at in ends if at and version.source.kind != REGION})
    entries = []
    for period in periods:
        first, last = period.first, period.last
        start = edges.get((first.source.id, first.since), Edge(None))
        end = edges.get((last.source.id, period.until), Edge(last.last_seen, bool(period.until) and last.unwatched))
        last_seen = end.previous_read_at if period.until else last.source.read_at
        values = Fact(last, moment, also_on=period.also_on).describe()
        entries.append(
            values
            | {
                "server_id": first.source.server_id,
                "server_name": first.source.server_name,
                "source_id": first.source.id,
                "previous_read_at": start.previous_read_at,
                "since": first.since,
                "last_seen_at": last_seen and max(last_seen, last.since or last_seen),
                "until": period.until,
                "unwatched": end.unwatched,
            }
        )
    return entries
