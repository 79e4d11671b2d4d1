"""What a Windows DHCP server holds, and the changes that it accepts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple, Self

from scripts.fleet.wire import AgentError

UNLIMITED = -1
DAY = 86400


class Lease(NamedTuple):
    """`mac` is hex digits in lower case, of any length. `expires` is None for a lease without end."""

    ip: str
    mac: str
    hostname: str = ""
    state: str = "Active"
    expires: datetime | None = datetime(2099, 1, 1, tzinfo=UTC)

    @property
    def reserved(self) -> bool:
        return self.state.startswith("Reserved")


class Reservation(NamedTuple):
    ip: str
    mac: str
    name: str = ""
    description: str = ""


class Exclusion(NamedTuple):
    start: str
    end: str

    def covers(self, address: str) -> bool:
        return IPv4Address(self.start) <= IPv4Address(address) <= IPv4Address(self.end)


@dataclass(frozen=True)
class Scope:
    subnet: str
    name: str
    start: str
    end: str
    gateway: str = ""
    description: str = ""
    lease_seconds: int = DAY
    active: bool = True
    leases: tuple[Lease, ...] = ()
    reservations: tuple[Reservation, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()

    @property
    def id(self) -> str:
        return self.subnet.partition("/")[0]

    def free_addresses(self) -> Iterator[str]:
        taken = {lease.ip for lease in self.leases}
        for number in range(int(IPv4Address(self.start)), int(IPv4Address(self.end)) + 1):
            address = str(IPv4Address(number))
            if address not in taken and not any(exclusion.covers(address) for exclusion in self.exclusions):
                yield address

    def check_inside(self, *addresses: str) -> None:
        """The addresses must be in the subnet, and in rising order."""
        parsed = [IPv4Address(address) for address in addresses]
        if parsed != sorted(parsed) or not all(address in IPv4Network(self.subnet) for address in parsed):
            raise AgentError(f"{' to '.join(addresses)} is not valid in {self.subnet}")

    def with_reservation(self, reservation: Reservation) -> Self:
        """Windows lists a reservation among the leases too: as active if its client holds the address."""
        ip, mac = reservation.ip, reservation.mac
        held = next((lease for lease in self.leases if (lease.ip, lease.mac) == (ip, mac)), None)
        if held and held.state != "ReservedInactive":
            lease = held._replace(state="ReservedActive", expires=None)
        else:
            lease = Lease(ip, mac, reservation.name, "ReservedInactive", None)
        rest = self.without_reservation(ip)
        return replace(rest, leases=(*rest.leases, lease), reservations=(*rest.reservations, reservation))

    def without_reservation(self, ip: str) -> Self:
        return replace(self.without_lease(ip), reservations=tuple(row for row in self.reservations if row.ip != ip))

    def without_lease(self, ip: str) -> Self:
        return replace(self, leases=tuple(lease for lease in self.leases if lease.ip != ip))

    def reserving(self, reservation: Reservation) -> Self:
        self.check_inside(reservation.ip)
        if not re.fullmatch("([0-9a-f]{2})+", reservation.mac):
            raise AgentError(f"{reservation.mac} is not a client id")
        if any(reservation.ip == other.ip or reservation.mac == other.mac for other in self.reservations):
            raise AgentError("the address or the client is reserved already")
        return self.with_reservation(reservation)

    def excluding(self, exclusion: Exclusion) -> Self:
        self.check_inside(self.start, exclusion.start, exclusion.end, self.end)
        if any(other.covers(exclusion.start) or exclusion.covers(other.start) for other in self.exclusions):
            raise AgentError("the range overlaps another exclusion")
        return replace(self, exclusions=(*self.exclusions, exclusion))

    def without_exclusion(self, exclusion: Exclusion) -> Self:
        if exclusion not in self.exclusions:
            raise AgentError("no such exclusion was found")
        return replace(self, exclusions=tuple(other for other in self.exclusions if other != exclusion))
