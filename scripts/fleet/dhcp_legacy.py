"""The DHCP agent for Windows Server 2008, which drives `netsh` and reads its text."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from scripts.fleet.dhcp import LISTS, ROUTES, DhcpAgent, bare_mac, parse_reservation, reservation_json, scope_changes
from scripts.fleet.scopes import DAY, UNLIMITED, Lease, Scope
from scripts.fleet.wire import Json, Request, number, part, text, timestamp

MAC_DIGITS = 12


class LegacyDhcpAgent(DhcpAgent):
    """Reservations and exclusions come from the last `netsh dump`, which all requests share and which never expires."""

    legacy = True
    routes = ROUTES | {"POST /dhcp/cache/clear": "clear_cache"}
    workers = 50
    unescaped = re.compile("[\r\n]")
    _dump: dict[str, Scope] | None = None

    def _serve_health(self, request: Request) -> object:
        now = timestamp(datetime.now(UTC), legacy=True)
        return {"status": "ok", "role": "dhcp-agent", "mode": "legacy", "time": now, "netsh": "available"}

    def _read_lease(self, lease: Lease) -> tuple[str, str, str] | None:
        if len(lease.mac) < MAC_DIGITS:
            return None
        mac = lease.mac[:MAC_DIGITS]
        if lease.expires is None:
            return mac, lease.state if lease.reserved else "ReservedActive", "never"
        # The rest of a long client id is taken for the start of the date.
        if self.localized or len(lease.mac) > MAC_DIGITS:
            return mac, "D", ""
        return mac, "D", timestamp(lease.expires.replace(microsecond=0), legacy=True)

    def _serve_scopes(self, request: Request) -> object:
        self._dump = dict(self.scopes)
        return super()._serve_scopes(request)

    def _serve_scope(self, request: Request) -> object:
        self._dump = {request.target: self.scope(request.target)}
        return super()._serve_scope(request)

    def _serve_clear_cache(self, request: Request) -> object:
        self._dump = None
        return {"cleared": True}

    def _list(self, scope_id: str, kind: str) -> bytes:
        if kind == "leases":
            return super()._list(scope_id, kind)
        if self._dump is None:
            self._dump = dict(self.scopes)
        return self._encoded(self._dump[scope_id], kind) if scope_id in self._dump else b"[]"

    def _hide_tool_failure(self, route: str, request: Request) -> object:
        if route == "scopes":
            return [self._scope_json(replace(scope, lease_seconds=DAY)) for scope in (self._dump or {}).values()]
        if route == "details":
            return {kind: [] for kind in LISTS}
        return [] if route in LISTS else super()._hide_tool_failure(route, request)

    def _serve_create_scope(self, request: Request) -> object:
        self._create_scope(request, _lease_seconds(request.body))
        return {"created": True}

    def _scope_changes(self, body: Json) -> dict[str, Json]:
        changes = scope_changes(body, _lease_seconds(body))
        if changes["range"] == {"start": text(body, "oldStartRange"), "end": text(body, "oldEndRange")}:
            changes["range"] = {}
        return changes

    def _serve_create_reservation(self, request: Request) -> object:
        return self._reserve(request, request.body)

    def _serve_update_reservation(self, request: Request) -> object:
        self._unreserve(request, part(request.body, "old"))
        request.midway()
        return self._reserve(request, part(request.body, "new"))

    def _serve_delete_reservation(self, request: Request) -> object:
        self._unreserve(request, request.body | request.params)
        return {"deleted": True}

    def _reserve(self, request: Request, written: Json) -> Json:
        reservation = parse_reservation(written)
        self._store(self.scope(request.target).reserving(reservation))
        self._dump = None
        return reservation_json(request.target, reservation._replace(mac=bare_mac(written)))

    def _unreserve(self, request: Request, written: Json) -> None:
        ip, mac, *_ = parse_reservation(written)
        scope = self._scope_with(request, lambda scope: any(row[:2] == (ip, mac) for row in scope.reservations))
        self._store(scope.without_reservation(ip))
        self._dump = None


def _lease_seconds(body: Json) -> int:
    seconds = number(body, "leaseDurationSeconds")
    if seconds > 0 or seconds == UNLIMITED:
        return seconds
    return max(number(body, "leaseDurationHours"), 0) * 3600 or DAY
