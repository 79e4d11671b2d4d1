"""Finds rows by address, range, MAC or part of a name."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from socket import AF_INET, AF_INET6, inet_pton
from typing import Any, NamedTuple

from core.dhcp import Lease, Reservation, Scope
from core.dns import Record, Zone
from core.ledger.facts import Fact, facts_at, once_each
from core.ledger.queries import Query
from core.ledger.versions import Host
from core.rows import Description
from core.times import now
from db.app import sql
from db.ledger.hosts import current_hosts, host_periods
from db.ledger.versions import PERMISSIONS, Finder, Lookup, in_network

MOST_HITS = 1000
# Looking inside every name has no index, which would slow each sync. Up to this many rows it is quick anyway.
QUICK_TO_SCAN = 200_000

_ORDER = list(PERMISSIONS)
_IN_FORWARD_ZONES = """target_id = ANY(ARRAY(
    SELECT target_id FROM zones WHERE NOT reverse UNION SELECT target_id FROM zones_history WHERE NOT reverse))"""


class Hits(NamedTuple):
    """`starts_only` says that records and leases were not searched for the text in the middle of a name."""

    facts: list[Fact]
    truncated: bool
    starts_only: bool


class _Plan(NamedTuple):
    """`quick` and `indexed` are always run. `scans` read whole tables, and find all that `indexed` does and more."""

    quick: list[Lookup]
    indexed: list[Lookup]
    scans: list[Lookup]
    hosts: list[str]
    params: dict[str, Any]


def search(query: Query, at: datetime | None, permissions: Collection[str], *, anywhere: bool = False) -> Hits:
    plan, finder = _plan(query), Finder(at, most=MOST_HITS)

    def run(lookups: Sequence[Lookup]) -> int:
        return sum(finder.find(lookup, plan.params) for lookup in lookups if PERMISSIONS[lookup.kind] in permissions)

    run(plan.quick)
    starts_only = bool(run(plan.indexed) and plan.scans) and not anywhere and _is_large(with_history=at is not None)
    if not starts_only:
        run(plan.scans)
    hosts = []
    if PERMISSIONS[Host] in permissions:
        where = " OR ".join(plan.hosts)
        hosts = (
            host_periods(where, plan.params, at, most=MOST_HITS)
            if at
            else current_hosts(where, plan.params, most=MOST_HITS)
        )
    versions, moment = [*finder.versions(), *hosts], now()
    facts = once_each(facts_at(versions, at) if at else (Fact(version, moment) for version in versions))
    facts.sort(key=lambda fact: _place(fact, query))
    return Hits(facts, finder.truncated or len(hosts) == MOST_HITS, starts_only)


def _plan(query: Query) -> _Plan:
    plan = _Plan([], [], [], [], {})
    if query.network:
        lookups, params = in_network(query.network)
        plan.quick.extend(lookups)
        plan.hosts.append("h.address <<= %(network)s")
        plan.params.update(params)
    if query.mac:
        plan.indexed.append(Lookup(Lease, "mac LIKE %(mac_start)s", "mac"))
        plan.scans.append(Lookup(Lease, "mac LIKE %(mac)s"))
        plan.quick.append(Lookup(Reservation, "mac LIKE %(mac)s"))
        plan.hosts.append("h.mac LIKE %(mac)s")
        plan.params.update(mac_start=f"{query.mac}%", mac=f"%{query.mac}%")
    if query.name:
        _plan_name(plan, query.name)
    return plan


def _plan_name(plan: _Plan, name: str) -> None:
    # The C collation is quick, but knows the case of ASCII letters only.
    has_case = any(not letter.isascii() and letter != letter.upper() for letter in name)
    collation = "default" if has_case else "C"

    def has(*columns: str) -> str:
        tests = (f'lower({column} COLLATE "{collation}") LIKE %({part})s' for column in columns for part in parts)
        return " OR ".join(tests)

    spellings = _spellings(name)
    parts = {f"part{number}": f"%{_literal(spelling)}%" for number, spelling in enumerate(spellings)}
    plan.params.update(parts, start=f"{_literal(name)}%")
    plan.quick.extend(
        [Lookup(Zone, has("name")), *(Lookup(kind, has("name", "description")) for kind in (Scope, Reservation))]
    )
    plan.hosts.append(has("h.name"))
    if not has_case:
        plan.indexed.append(
            Lookup(Record, f"{_IN_FORWARD_ZONES} AND lower(name) LIKE %(start)s", "target_id, lower(name)")
        )
        plan.indexed.append(Lookup(Lease, "lower(hostname) LIKE %(start)s", "lower(hostname)"))
    across = []
    for number, (own, zone_ids) in enumerate(chain(*map(_across_zones, spellings))):
        plan.params.update({f"own{number}": own, f"end{number}": f"%{_literal(own)}", f"zones{number}": zone_ids})
        in_these = f"target_id = ANY(%(zones{number})s)"
        whole = Lookup(Record, f"{in_these} AND lower(name) = %(own{number})s", "target_id")
        # A zone's own records are no sign that the name of a host has been found.
        (plan.quick if own == "@" else plan.indexed).append(whole)
        if own != "@":
            across.append(f'({in_these} AND lower(name COLLATE "{collation}") LIKE %(end{number})s)')
    in_value = f"(type NOT IN ('A', 'AAAA') AND {has('value')})"
    plan.scans.append(Lookup(Record, " OR ".join([has("name"), in_value, *across])))
    plan.scans.append(Lookup(Lease, has("hostname")))


def _spellings(name: str) -> list[str]:
    """A server may hold `bücher` as `xn--bcher-kva`, and Netledger's own edits write it so."""
    if not name.isascii():
        with suppress(UnicodeError):
            return [name, name.encode("idna").decode()]
    return [name]


def _across_zones(name: str) -> list[tuple[str, list[int]]]:
    """Each way in which the text can be a record's own name, a dot, and the start of its zone's."""
    splits = {name[dot.end() :]: name[: dot.start()] for dot in re.finditer(r"\.", name)}
    rows = sql(
        """SELECT rest, array_agg(t.id) FROM unnest(%(rests)s) rest JOIN targets t ON starts_with(t.key, rest)
        WHERE rest <> %(name)s OR t.key = rest GROUP BY rest""",
        rests=[name, *splits],
        name=name,
    )
    return [(splits.get(rest, "@"), zone_ids) for rest, zone_ids in rows]


def _is_large(*, with_history: bool) -> bool:
    tables = ["records", "leases", *(["records_history", "leases_history"] if with_history else [])]
    rows = sql("SELECT sum(reltuples) FROM pg_class WHERE oid = ANY(%(tables)s::regclass[])", tables=tables)
    return bool(rows.scalar_one() > QUICK_TO_SCAN)


def _literal(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)


def _place(fact: Fact, query: Query) -> tuple[Any, ...]:
    """A range is listed by address. Otherwise whole names come first, then those that start with the text."""
    version, row = fact.version, fact.version.row
    ties = _ORDER.index(type(row)), version.source.network, version.source.server_name, version.id, fact.side or ""
    if query.network:
        packed = inet_pton(AF_INET6 if ":" in version.address else AF_INET, version.address) if version.address else b""
        return len(packed), packed, *ties
    name = version.name.lower()
    is_whole = f"{name}.".startswith(f"{query.name}.")
    return not is_whole, not name.startswith(query.name), not isinstance(row, Description), name, *ties
