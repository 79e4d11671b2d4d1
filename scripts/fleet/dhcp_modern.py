"""The DHCP agent that drives PowerShell's DhcpServer cmdlets."""

from scripts.fleet.dhcp import ROUTES, DhcpAgent, parse_reservation, reservation_json, scope_changes
from scripts.fleet.scopes import UNLIMITED, Lease, Reservation, Scope
from scripts.fleet.wire import AgentError, Json, Request, number, part, required, text, timestamp


class ModernDhcpAgent(DhcpAgent):
    legacy = False
    routes = ROUTES | {"PUT /dhcp/reservations/{scopeId}/{ip}": "update_reservation"}

    def _serve_health(self, request: Request) -> object:
        return {"status": "ok", "role": "dhcp-agent", "powerShellTimeoutSeconds": 180}

    def _read_lease(self, lease: Lease) -> tuple[str, str, str]:
        return lease.mac, lease.state, timestamp(lease.expires, legacy=False) if lease.expires else ""

    def _serve_create_scope(self, request: Request) -> object:
        scope = self._create_scope(request, _lease_seconds(request.body))
        return self._scope_json(scope) | {"state": text(request.body, "state") or "Active"}

    def _scope_changes(self, body: Json) -> dict[str, Json]:
        required(body, "defaultGateway")
        sets_lease = "lease" in (body.get("changedFields") or ["lease"])
        return scope_changes(body, _lease_seconds(body) if sets_lease else 0)

    def _echo_scope(self, request: Request) -> Json:
        extras = ("changedFields", "oldStartRange", "oldEndRange")
        return super()._echo_scope(request) | {key: request.body[key] for key in extras if request.body.get(key)}

    def _serve_create_reservation(self, request: Request) -> object:
        self._store(self.scope(request.target).reserving(parse_reservation(request.body)))
        return _echo(request, request.body)

    def _serve_update_reservation(self, request: Request) -> object:
        """Only the name and description are set. The reply echoes a new MAC that was never applied."""
        written = request.body | request.params if "ip" in request.params else part(request.body, "new")
        new = parse_reservation(written)
        scope = self._scope_reserving(request, new.ip)
        mac = next(reservation.mac for reservation in scope.reservations if reservation.ip == new.ip)
        self._store(scope.with_reservation(new._replace(mac=mac)))
        return _echo(request, written)

    def _serve_delete_reservation(self, request: Request) -> object:
        ip = required(request.body | request.params, "ip")
        self._store(self._scope_reserving(request, ip).without_reservation(ip))
        return {"deleted": True}

    def _scope_reserving(self, request: Request, ip: str) -> Scope:
        return self._scope_with(request, lambda scope: any(row.ip == ip for row in scope.reservations))


def _lease_seconds(body: Json) -> int:
    seconds = number(body, "leaseDurationSeconds")
    if seconds <= 0 and seconds != UNLIMITED:
        raise AgentError("leaseDurationSeconds must be positive, or -1")
    return seconds


def _echo(request: Request, written: Json) -> Json:
    return reservation_json(request.target, Reservation(*(text(written, field) for field in Reservation._fields)))
