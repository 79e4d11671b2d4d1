"""Compares a snapshot, as `/api/state` gives it, with what simulated agents list."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

Fact = tuple[Any, ...]

_SCOPE_FIELDS = ("name", "description", "subnet", "startRange", "endRange", "leaseDurationSeconds", "state")
_ROW_FIELDS = {
    "leases": ("ip", "mac", "hostname", "state"),
    "reservations": ("ip", "mac", "name", "description"),
    "exclusions": ("startIp", "endIp"),
}


def differences(state: Mapping[str, Any], listed: Mapping[str, Mapping[str, Any]], most: int = 10) -> list[str]:
    stored, expected = list(_stored(state)), set(_listed(listed))
    found = [f"missing: {fact}" for fact in expected - set(stored)] + [f"extra: {f}" for f in set(stored) - expected]
    if len(stored) != len(set(stored)):
        found.append("a row is stored twice")
    return found[:most]


def _stored(state: Mapping[str, Any]) -> Iterator[Fact]:
    servers = {server["id"]: server["name"] for server in state["servers"]}
    zones = {zone["id"]: (servers[zone["serverId"]], zone["name"]) for zone in state["zones"]}
    scopes = {scope["id"]: (servers[scope["serverId"]], scope["externalId"]) for scope in state["scopes"]}
    yield from zones.values()
    for record in state["records"]:
        yield *zones[record["zoneId"]], record["name"], record["type"], record["value"], record["ttl"]
    for scope in state["scopes"]:
        yield _scope(scopes[scope["id"]], scope)
    for kind in _ROW_FIELDS:
        yield from (_row(scopes[row["scopeId"]], kind, row) for row in state[kind])


def _listed(listed: Mapping[str, Mapping[str, Any]]) -> Iterator[Fact]:
    for agent, targets in listed.items():
        for name, held in targets.items():
            if isinstance(held, set):
                yield agent, name
                yield from ((agent, name, *record) for record in held)
            else:
                yield _scope((agent, name), held)
                yield from (_row((agent, name), kind, row) for kind in _ROW_FIELDS for row in held[kind])


def _scope(place: Fact, scope: Mapping[str, Any]) -> Fact:
    return *place, scope.get("defaultGateway", ""), *(scope.get(field, 0) for field in _SCOPE_FIELDS)


def _row(place: Fact, kind: str, row: Mapping[str, Any]) -> Fact:
    expiry = row.get("expiresAt") or None
    if expiry:
        expiry = "never" if expiry == "never" or expiry.startswith("9999") else datetime.fromisoformat(expiry)
    return *place, kind, expiry, *(row[field] for field in _ROW_FIELDS[kind])
