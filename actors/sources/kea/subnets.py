"""Kea's configuration, as scopes. Only these fields are read: the rest holds passwords."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from core.dhcp import Exclusion, Reservation, Scope

ROUTERS_OPTION = 3
UNLIMITED = 0xFFFFFFFF


class _Option(msgspec.Struct, rename="kebab"):
    code: int = 0
    space: str = "dhcp4"
    csv_format: bool = True
    data: str = ""


class _Noted(msgspec.Struct, rename="kebab", kw_only=True):
    user_context: dict[str, Any] = {}

    def note(self, *names: str) -> str:
        """Kea moves a `comment` into the user context."""
        return next((text for name in names if isinstance(text := self.user_context.get(name), str)), "")


class Host(_Noted, rename="kebab"):
    ip_address: str = ""
    hostname: str = ""
    hw_address: str = ""
    client_id: str = ""
    duid: str = ""
    circuit_id: str = ""
    flex_id: str = ""

    def to_row(self) -> Reservation:
        client = self.hw_address or self.client_id or self.duid or self.circuit_id or self.flex_id
        return Reservation(self.ip_address, hex_digits(client), self.hostname, self.note("description", "comment"))


class _Level(_Noted, rename="kebab", kw_only=True):
    """A subnet inherits these from its shared network, and that from the server."""

    valid_lifetime: int | None = None
    option_data: list[_Option] = []
    reservations_global: bool | None = None


class _Pool(msgspec.Struct):
    pool: str

    def bounds(self) -> tuple[IPv4Address, IPv4Address]:
        first, dash, last = self.pool.partition("-")
        if dash:
            return IPv4Address(first.strip()), IPv4Address(last.strip())
        block = IPv4Network(self.pool, strict=False)
        return block[0], block[-1]


class _Subnet(_Level):
    id: int
    subnet: str
    pools: list[_Pool] = []
    reservations: list[Host] = []


class _SharedNetwork(_Level):
    name: str
    subnet4: list[_Subnet] = []


class Server(_Level, rename="kebab"):
    subnet4: list[_Subnet]
    shared_networks: list[_SharedNetwork] = []
    reservations: list[Host] = []
    hosts_databases: list[msgspec.Raw] = []


class Configuration(msgspec.Struct):
    server: Server = msgspec.field(name="Dhcp4")


class Subnet(NamedTuple):
    id: int
    network: IPv4Network
    scope: Scope
    exclusions: list[Exclusion]
    reservations: list[Reservation]
    takes_global_reservations: bool


def subnets_of(server: Server) -> dict[str, Subnet]:
    """By key, which is the network's address. Of subnets that share one, the later ones add their id to it."""
    chains: list[tuple[_Subnet, str, list[_Level]]] = [(each, "", [each, server]) for each in server.subnet4]
    chains += [(each, net.name, [each, net, server]) for net in server.shared_networks for each in net.subnet4]
    subnets: dict[str, Subnet] = {}
    for subnet, shared_name, levels in sorted(chains, key=lambda chain: chain[0].id):
        network = IPv4Network(subnet.subnet, strict=False)
        key = f"{network[0]}#{subnet.id}" if str(network[0]) in subnets else str(network[0])
        pools = sorted(pool.bounds() for pool in subnet.pools)
        lifetime = next((level.valid_lifetime for level in levels if level.valid_lifetime is not None), 0)
        scope = Scope(
            external_id=key,
            name=subnet.note("name", "subnet-name") or f"{shared_name} {network}".strip(),
            description=subnet.note("description", "comment"),
            subnet=str(network),
            default_gateway=_gateway(levels),
            start_range=str(pools[0][0]) if pools else None,
            end_range=str(pools[-1][1]) if pools else None,
            lease_duration_seconds=-1 if lifetime == UNLIMITED else lifetime,
            state="Active",
        )
        takes_global = next((each.reservations_global for each in levels if each.reservations_global is not None), None)
        subnets[key] = Subnet(
            subnet.id, network, scope, list(_gaps(pools)), reserved(subnet.reservations), bool(takes_global)
        )
    return subnets


def reserved(hosts: Sequence[Host]) -> list[Reservation]:
    """In order of address. A host that is given only a name or options reserves none."""
    return sorted((host.to_row() for host in hosts if host.ip_address), key=_address)


def inside(network: IPv4Network, ordered: Sequence[Reservation]) -> Sequence[Reservation]:
    return ordered[bisect_left(ordered, network[0], key=_address) : bisect_right(ordered, network[-1], key=_address)]


def hex_digits(identifier: str) -> str:
    return identifier.replace(":", "").lower()


def _address(reservation: Reservation) -> IPv4Address:
    return IPv4Address(reservation.ip)


def _gaps(pools: Sequence[tuple[IPv4Address, IPv4Address]]) -> Iterator[Exclusion]:
    for (_, end), (start, _) in pairwise(pools):
        if end + 1 < start:
            yield Exclusion(str(end + 1), str(start - 1))


def _gateway(levels: Sequence[_Level]) -> str | None:
    for option in (option for level in levels for option in level.option_data):
        if (option.code, option.space) == (ROUTERS_OPTION, "dhcp4"):
            with suppress(ValueError):
                if option.csv_format:
                    return str(IPv4Address(option.data.partition(",")[0].strip()))
                return str(IPv4Address(bytes.fromhex(hex_digits(option.data).removeprefix("0x"))[:4]))
    return None
