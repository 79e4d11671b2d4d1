"""Reading from the Windows DHCP agents.

A legacy agent answers for reservations and exclusions from one cache, which its scope list fills. If filling it
fails, the list is the old cache's. And a request for one scope cuts the cache down to that scope, so that every other
seems to have none. So the cache is cleared before each list, and one scope is never asked for.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from actors.sources.agent import Agent, NoSuchRoute, segment
from actors.sources.base import Declined
from core.config import config
from core.dhcp import NEVER, Exclusion, Lease, Reservation, Scope
from core.errors import SourceFailure
from core.messages import Phrase
from core.rows import Content

NOT_LISTED = Phrase("scope_not_listed", "The agent's scope list does not have this scope.")


class _Scope(msgspec.Struct, rename="camel"):
    id: str
    subnet: str
    name: str = ""
    description: str = ""
    default_gateway: str = ""
    start_range: str = ""
    end_range: str = ""
    lease_duration_seconds: int = 0
    state: str = "Active"

    def to_row(self) -> Scope:
        addresses = (self.default_gateway or None, self.start_range or None, self.end_range or None)
        return Scope(
            self.id, self.name, self.description, self.subnet, *addresses, self.lease_duration_seconds, self.state
        )


class _Lease(msgspec.Struct, rename="camel", gc=False):
    ip: str
    mac: str = ""
    hostname: str = ""
    state: str = ""
    expires_at: str = ""


class _Reservation(msgspec.Struct, gc=False):
    ip: str
    mac: str = ""
    name: str = ""
    description: str = ""


class _Exclusion(msgspec.Struct, rename="camel", gc=False):
    start_ip: str
    end_ip: str


class _Details(msgspec.Struct):
    leases: list[_Lease]
    reservations: list[_Reservation]
    exclusions: list[_Exclusion]


class DhcpAgent(Agent):
    _has_details = True

    def most_calls(self, wanted: int, *, whole_server: bool) -> int:
        # The refresh of one scope loads a legacy agent's whole cache, so those go one at a time.
        return 1 if self.hides_errors and not whole_server else wanted

    def probe(self) -> None:
        with suppress(NoSuchRoute):
            self.call("GET", "/dhcp/probe", dict[str, Any])

    def list_targets(self) -> Sequence[Scope]:
        if self.legacy is None:
            with suppress(SourceFailure):
                self.check()
        if self.needs_tidying:
            self.tidy()
        return [scope.to_row() for scope in self.call("GET", "/dhcp/scopes", list[_Scope])]

    def describe(self, name: str) -> Scope:
        if not self.hides_errors:
            with suppress(NoSuchRoute):
                return self.call("GET", f"/dhcp/scopes/{segment(name)}", _Scope).to_row()
        for scope in self.list_targets():
            if scope.key == name:
                return scope
        raise Declined(NOT_LISTED())

    def read(self, name: str) -> Content:
        details = self._details(f"/dhcp/scopes/{segment(name)}")
        leases = [
            Lease(lease.ip, lease.mac.lower(), lease.hostname, lease.state or "Active", _expiry(lease.expires_at))
            for lease in details.leases
        ]
        reservations = [Reservation(r.ip, r.mac.lower(), r.name, r.description) for r in details.reservations]
        exclusions = [Exclusion(each.start_ip, each.end_ip) for each in details.exclusions]
        return Content({Lease: leases, Reservation: reservations, Exclusion: exclusions})

    def read_again(self, name: str) -> Content:
        if self.hides_errors:
            self.describe(name)
        return self.read(name)

    @property
    def needs_tidying(self) -> bool:
        return self.hides_errors

    def tidy(self) -> None:
        with suppress(NoSuchRoute):
            self.call("POST", "/dhcp/cache/clear", dict[str, Any])

    def _details(self, path: str) -> _Details:
        if self._has_details:
            try:
                return self.call("GET", f"{path}/details", _Details)
            except NoSuchRoute:
                self._has_details = False
        leases = self.call("GET", f"{path}/leases", list[_Lease])
        details = _Details(leases, self.call("GET", f"{path}/reservations", list[_Reservation]), [])
        with suppress(NoSuchRoute):
            details.exclusions = self.call("GET", f"{path}/exclusions", list[_Exclusion])
        return details


def _expiry(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return NEVER if text == "never" else None
    if not 1970 < moment.year < NEVER.year:
        # .NET's largest and smallest times stand for "never" and "none".
        return NEVER if moment.year == NEVER.year else None
    return moment if moment.tzinfo else moment.replace(tzinfo=config().timezone)
