"""What modern and legacy DHCP agents share: their scopes, reads, and most writes."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from ipaddress import IPv4Network
from typing import Any

from scripts.fleet.agent import Agent
from scripts.fleet.scopes import DAY, Exclusion, Lease, Reservation, Scope
from scripts.fleet.traffic import Traffic
from scripts.fleet.wire import AgentError, Encoded, Json, Request, encode, number, part, required, text

LISTS = ("exclusions", "leases", "reservations")
SCOPE_FIELDS = ("name", "description", "gateway", "lease", "range", "state")

ROUTES = {
    "GET /health": "health",
    "GET /dhcp/scopes/{scopeId}/details": "details",
    "GET /dhcp/probe": "probe",
    "GET /dhcp/scopes": "scopes",
    "POST /dhcp/scopes": "create_scope",
    "POST /dhcp/scopes/state": "set_state",
    "GET /dhcp/scopes/{scopeId}": "scope",
    "PUT /dhcp/scopes/{scopeId}": "update_scope",
    "DELETE /dhcp/scopes/{scopeId}": "delete_scope",
    "POST /dhcp/scopes/{scopeId}/activate": "activate",
    "POST /dhcp/scopes/{scopeId}/deactivate": "deactivate",
    "GET /dhcp/scopes/{scopeId}/exclusions": "exclusions",
    "GET /dhcp/scopes/{scopeId}/leases": "leases",
    "GET /dhcp/scopes/{scopeId}/reservations": "reservations",
    "POST /dhcp/exclusions": "create_exclusion",
    "POST /dhcp/exclusions/delete": "delete_exclusion",
    "POST /dhcp/leases/release": "release_lease",
    "DELETE /dhcp/scopes/{scopeId}/leases/{ip}": "release_lease",
    "POST /dhcp/reservations": "create_reservation",
    "POST /dhcp/reservations/update": "update_reservation",
    "POST /dhcp/reservations/delete": "delete_reservation",
    "DELETE /dhcp/reservations/{scopeId}/{ip}": "delete_reservation",
}


class DhcpAgent(Agent):
    role = "dhcp"

    def __init__(self, name: str, url: str, key: str, traffic: Traffic) -> None:
        super().__init__(name, url, key, traffic)
        self.scopes: dict[str, Scope] = {}  # by network address

    def put_scope(
        self,
        subnet: str,
        *,
        leases: Iterable[Lease] = (),
        reservations: Iterable[Reservation] = (),
        exclusions: Iterable[Exclusion] = (),
        **settings: Any,
    ) -> Scope:
        """Create or replace a scope. Each reservation gets its row among the leases.

        `settings` are further fields of `Scope`. By default the first address is the gateway and the rest the range.
        """
        network = IPv4Network(subnet)
        defaults: Json = {"name": subnet, "gateway": str(network[1]), "start": str(network[2]), "end": str(network[-2])}
        scope = Scope(subnet, leases=tuple(leases), exclusions=tuple(exclusions), **(defaults | settings))
        for reservation in reservations:
            scope = scope.with_reservation(reservation)
        self._store(scope)
        return scope

    def change_scope(self, subnet: str, **changes: Any) -> None:
        """Set fields of a `Scope` as they are given."""
        fields: Json = {field: tuple(value) if field in LISTS else value for field, value in changes.items()}
        with self.lock:
            self._store(replace(self.scope(subnet), **fields))

    def remove_scope(self, subnet: str) -> None:
        with self.lock:
            del self.scopes[self._target_key(subnet)]

    def scope(self, subnet: str) -> Scope:
        """Here and elsewhere, the prefix length may be left out."""
        if scope := self.scopes.get(self._target_key(subnet)):
            return scope
        raise AgentError(f"the scope {subnet} was not found")

    def truth(self) -> dict[str, Scope]:
        """Each scope by its network address, as Windows holds it."""
        with self.lock:
            return dict(self.scopes)

    def listed(self) -> dict[str, Json]:
        """The same as this agent lists it: the scope's JSON, with its exclusions, leases and reservations."""
        return {
            id: self._scope_json(scope) | {kind: self._rows(scope, kind) for kind in LISTS}
            for id, scope in self.truth().items()
        }

    def prepare(self) -> None:
        with self.lock:
            for scope in self.scopes.values():
                for kind in LISTS:
                    self._encoded(scope, kind)

    @abstractmethod
    def _read_lease(self, lease: Lease) -> tuple[str, str, str] | None:
        """The MAC, state and expiry that this kind of agent lists, or None if it skips the lease."""

    @abstractmethod
    def _scope_changes(self, body: Json) -> dict[str, Json]:
        """For each name in `changedFields`, the fields of `Scope` that it sets."""

    def _target_key(self, name: str) -> str:
        return name.strip().partition("/")[0]

    def _target_of(self, route: str, params: dict[str, str], body: Json) -> str:
        if route == "create_scope":
            return text(body, "subnet")
        return params.get("scopeId") or text(body, "scopeId") or text(part(body, "new"), "scopeId")

    def _store(self, scope: Scope) -> None:
        with self.lock:
            self.scopes[scope.id] = scope

    def _scope_json(self, scope: Scope) -> Json:
        fields = {
            "id": scope.id,
            "name": scope.name,
            "description": scope.description,
            "subnet": scope.subnet,
            "defaultGateway": scope.gateway,
            "startRange": scope.start,
            "endRange": scope.end,
            "leaseDurationHours": -(-max(scope.lease_seconds, 0) // 3600),
            "leaseDurationSeconds": scope.lease_seconds,
            "state": "Active" if scope.active else "Inactive",
            "serverId": "local",
        }
        omitted_if_empty = ["leaseDurationSeconds"] if self.legacy else ["leaseDurationSeconds", "defaultGateway"]
        return {key: value for key, value in fields.items() if value or key not in omitted_if_empty}

    def _rows(self, scope: Scope, kind: str) -> list[Json]:
        id = scope.id
        if kind == "exclusions":
            return [exclusion_json(id, exclusion) for exclusion in scope.exclusions]
        if kind == "reservations":
            return [reservation_json(id, reservation) for reservation in scope.reservations]
        rows = []
        for lease in scope.leases:
            if read := self._read_lease(lease):
                mac, state, expiry = read
                identity = {"id": f"{id}|{lease.ip}", "scopeId": id, "ip": lease.ip, "mac": mac}
                rows.append(identity | {"hostname": lease.hostname, "state": state, "expiresAt": expiry})
        return rows

    def _encoded(self, scope: Scope, kind: str) -> bytes:
        key = (scope.id, kind, self.localized)
        return self._cached(key, getattr(scope, kind), lambda: encode(self._rows(scope, kind), self.legacy))

    def _list(self, scope_id: str, kind: str) -> bytes:
        return self._encoded(self.scope(scope_id), kind)

    def _serve_probe(self, request: Request) -> object:
        return {"status": "ok"}

    def _serve_scopes(self, request: Request) -> object:
        return [self._scope_json(scope) for scope in self.scopes.values()]

    def _serve_scope(self, request: Request) -> object:
        return self._scope_json(self.scope(request.target))

    def _serve_details(self, request: Request) -> object:
        lists = tuple(self._list(request.target, kind) for kind in LISTS)
        return Encoded([b'{"exclusions":%b,"leases":%b,"reservations":%b}' % lists])

    def _serve_exclusions(self, request: Request) -> object:
        return Encoded([self._list(request.target, "exclusions")])

    def _serve_leases(self, request: Request) -> object:
        return Encoded([self._list(request.target, "leases")])

    def _serve_reservations(self, request: Request) -> object:
        return Encoded([self._list(request.target, "reservations")])

    def _create_scope(self, request: Request, lease_seconds: int) -> Scope:
        body = request.body
        network = IPv4Network(required(body, "subnet"))
        start, end, gateway = (required(body, key) for key in ("startRange", "endRange", "defaultGateway"))
        scope = Scope(str(network), required(body, "name"), start, end, "", text(body, "description"), lease_seconds)
        scope.check_inside(start, end)
        scope.check_inside(gateway)
        if any(network.overlaps(IPv4Network(other.subnet)) for other in self.scopes.values()):
            raise AgentError(f"{network} overlaps another scope")
        self._store(scope)
        request.midway()
        self.change_scope(scope.id, gateway=gateway)
        return self.scope(scope.id)

    def _serve_update_scope(self, request: Request) -> object:
        """Each field is a command of its own, so a failure leaves the earlier ones applied."""
        body = request.body
        required(body, "name")
        changes = self._scope_changes(body)
        fields = [field for field in SCOPE_FIELDS if field in (body.get("changedFields") or SCOPE_FIELDS)]
        for step, field in enumerate(fields):
            if step == 1:
                request.midway()
            scope = replace(self.scope(request.target), **changes[field])
            if field == "range":
                scope.check_inside(scope.start, scope.end)
            self._store(scope)
        return self._echo_scope(request)

    def _echo_scope(self, request: Request) -> Json:
        keys = ("name", "description", "subnet", "defaultGateway", "startRange", "endRange", "state")
        return {key: text(request.body, key) for key in keys} | {
            "id": request.target,
            "leaseDurationHours": number(request.body, "leaseDurationHours") or DAY // 3600,
            "leaseDurationSeconds": number(request.body, "leaseDurationSeconds"),
            "serverId": "local",
        }

    def _serve_delete_scope(self, request: Request) -> object:
        self.remove_scope(self.scope(request.target).id)
        return {"deleted": True}

    def _serve_set_state(self, request: Request) -> object:
        return self._set_state(request, bool(request.body.get("active")))

    def _serve_activate(self, request: Request) -> object:
        return self._set_state(request, True)

    def _serve_deactivate(self, request: Request) -> object:
        return self._set_state(request, False)

    def _set_state(self, request: Request, active: bool) -> Json:
        self.change_scope(request.target, active=active)
        return {"active": active}

    def _serve_create_exclusion(self, request: Request) -> object:
        exclusion = _parse_exclusion(request.body)
        self._store(self.scope(request.target).excluding(exclusion))
        return exclusion_json(request.target, exclusion)

    def _serve_delete_exclusion(self, request: Request) -> object:
        self._store(self.scope(request.target).without_exclusion(_parse_exclusion(request.body)))
        return {"deleted": True}

    def _serve_release_lease(self, request: Request) -> object:
        ip = required(request.body | request.params, "ip")
        scope = self._scope_with(request, lambda scope: any(lease.ip == ip for lease in scope.leases))
        if any(reservation.ip == ip for reservation in scope.reservations):
            raise AgentError(f"{ip} belongs to a reserved client")
        self._store(scope.without_lease(ip))
        return {"released": True}

    def _scope_with(self, request: Request, holds: Callable[[Scope], bool]) -> Scope:
        """Modern agents find a lease or reservation by its address alone, whichever scope the request names."""
        for scope in [self.scope(request.target)] if self.legacy else self.scopes.values():
            if holds(scope):
                return scope
        raise AgentError("no such lease or reservation was found")


def scope_changes(body: Json, lease_seconds: int) -> dict[str, Json]:
    return {
        "name": {"name": text(body, "name")},
        "description": {"description": text(body, "description")},
        "gateway": {"gateway": text(body, "defaultGateway")},
        "lease": {"lease_seconds": lease_seconds},
        "range": {"start": text(body, "startRange"), "end": text(body, "endRange")},
        "state": {"active": text(body, "state") != "Inactive"},
    }


def bare_mac(written: Json) -> str:
    return re.sub("[-:.]", "", required(written, "mac"))


def parse_reservation(written: Json) -> Reservation:
    mac = bare_mac(written).lower()
    return Reservation(required(written, "ip"), mac, text(written, "name"), text(written, "description"))


def reservation_json(scope_id: str, reservation: Reservation) -> Json:
    return {"id": f"{scope_id}|{reservation.ip}", "scopeId": scope_id, **reservation._asdict()}


def exclusion_json(scope_id: str, exclusion: Exclusion) -> Json:
    start, end = exclusion
    return {"id": f"{scope_id}|{start}|{end}", "scopeId": scope_id, "startIp": start, "endIp": end}


def _parse_exclusion(body: Json) -> Exclusion:
    return Exclusion(required(body, "startIp"), required(body, "endIp"))
