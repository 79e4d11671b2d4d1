"""Writing through the Windows DHCP agents."""

from typing import Any

from msgspec.structs import replace

from actors.sources.agent import NoSuchRoute, segment
from actors.sources.dhcp_agent import DhcpAgent
from actors.sources.dns_writes import QUOTES
from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.edits.changes import CREATE, DELETE, Abilities, Change, actions
from core.edits.text import UNSAFE_TEXT, unsafe_character
from core.messages import Message

_ABILITIES = Abilities(
    actions(Scope) | actions(Reservation) | actions(Exclusion, CREATE, DELETE) | actions(Lease, DELETE)
)
# What an agent calls each part of a scope that it can set apart from the others.
_SCOPE_PARTS = {
    "name": ("name",),
    "description": ("description",),
    "gateway": ("default_gateway",),
    "lease": ("lease_duration_seconds",),
    "range": ("start_range", "end_range"),
    "state": ("state",),
}


class WritingDhcpAgent(DhcpAgent):
    @property
    def abilities(self) -> Abilities:
        return _ABILITIES

    def objection(self, name: str, change: Change) -> Message | None:
        old, new = change.old, change.new
        if not isinstance(new, Scope | Reservation) or (isinstance(old, Scope) and _changed(old, new) == ["state"]):
            return None
        if character := unsafe_character(new.name + new.description):
            return UNSAFE_TEXT(character=character)
        return QUOTES() if self.legacy and '"' in new.name + new.description else None

    def apply(self, name: str, change: Change) -> None:
        match change.old, change.new:
            case None, Scope() as new:
                self._write("POST", "/dhcp/scopes", _scope_body(new))
                # A scope is always created active.
                if new.state != "Active":
                    self._set_state(new)
            case Scope() as old, Scope() as new:
                self._update_scope(old, new)
            case Scope(), None:
                self._write("DELETE", f"/dhcp/scopes/{segment(name)}")
            case None, Exclusion() as exclusion:
                self._write("POST", "/dhcp/exclusions", _exclusion_body(name, exclusion))
            case Exclusion() as exclusion, None:
                self._write("POST", "/dhcp/exclusions/delete", _exclusion_body(name, exclusion))
            case Lease(ip=ip), None:
                by_path = f"/dhcp/scopes/{segment(name)}/leases/{ip}"
                self._remove("/dhcp/leases/release", {"scopeId": name, "ip": ip}, by_path)
            case None, Reservation() as reservation:
                self._reserve(name, reservation)
            case Reservation() as reservation, None:
                self._unreserve(name, reservation)
            case Reservation() as before, Reservation() as after:
                self._update_reservation(name, before, after)

    def _update_scope(self, old: Scope, new: Scope) -> None:
        if (parts := _changed(old, new)) == ["state"]:
            self._set_state(new)
            return
        was = {"changedFields": parts, "oldStartRange": old.start_range or "", "oldEndRange": old.end_range or ""}
        self._write("PUT", f"/dhcp/scopes/{segment(new.key)}", _scope_body(new) | was)

    def _set_state(self, scope: Scope) -> None:
        verb = "activate" if scope.state == "Active" else "deactivate"
        self._write("POST", f"/dhcp/scopes/{segment(scope.key)}/{verb}")

    def _update_reservation(self, scope: str, old: Reservation, new: Reservation) -> None:
        if (old.ip, old.mac) != (new.ip, new.mac):
            # A modern agent would answer with the new MAC and keep the old one.
            self._unreserve(scope, old)
            self._reserve(scope, new)
            return
        # The old text is left out: it is not needed to find the reservation, and may be unsafe.
        found_by = replace(old, name=new.name, description="")
        body = {"old": _reservation_body(scope, found_by), "new": _reservation_body(scope, new)}
        self._write("POST", "/dhcp/reservations/update", body)

    def _reserve(self, scope: str, reservation: Reservation) -> None:
        self._write("POST", "/dhcp/reservations", _reservation_body(scope, reservation))

    def _unreserve(self, scope: str, reservation: Reservation) -> None:
        body = {"scopeId": scope, "ip": reservation.ip, "mac": reservation.mac}
        self._remove("/dhcp/reservations/delete", body, f"/dhcp/reservations/{segment(scope)}/{reservation.ip}")

    def _remove(self, path: str, body: object, older_path: str) -> None:
        try:
            self._write("POST", path, body)
        except NoSuchRoute:
            self._write("DELETE", older_path)

    def _write(self, method: str, path: str, body: object = None) -> None:
        self.call(method, path, dict[str, Any], body)


def _changed(old: Scope, new: Scope | Reservation) -> list[str]:
    return [part for part, names in _SCOPE_PARTS.items() if any(getattr(old, n) != getattr(new, n) for n in names)]


def _scope_body(scope: Scope) -> dict[str, Any]:
    return {
        "name": scope.name,
        "description": scope.description,
        "subnet": scope.subnet,
        "defaultGateway": scope.default_gateway or "",
        "startRange": scope.start_range or "",
        "endRange": scope.end_range or "",
        "leaseDurationSeconds": scope.lease_duration_seconds,
        "state": scope.state,
    }


def _exclusion_body(scope: str, exclusion: Exclusion) -> dict[str, str]:
    return {"scopeId": scope, "startIp": exclusion.start_ip, "endIp": exclusion.end_ip}


def _reservation_body(scope: str, row: Reservation) -> dict[str, str]:
    return {"scopeId": scope, "ip": row.ip, "mac": row.mac, "name": row.name, "description": row.description}
