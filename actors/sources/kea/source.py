"""A Kea DHCPv4 server. It is only read."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from ipaddress import IPv4Address
from typing import Any, NamedTuple

import msgspec

from actors.sources.base import Declined, Source
from actors.sources.kea.control import MALFORMED, Control
from actors.sources.kea.subnets import UNLIMITED, Configuration, Host, Subnet, hex_digits, inside, reserved, subnets_of
from core.dhcp import NEVER, Exclusion, Lease, Reservation, Scope
from core.edits.changes import Abilities
from core.errors import SourceFailure
from core.messages import Phrase
from core.rows import Content
from core.servers import Endpoint

NO_LEASE_HOOK = Phrase(
    "kea_no_lease_hook", "Kea cannot list leases without its lease_cmds hook. Add libdhcp_lease_cmds.so to its hooks."
)
NO_HOST_HOOK = Phrase(
    "kea_no_host_hook",
    "Kea keeps reservations in a database, and cannot list them without its host_cmds hook."
    " Add libdhcp_host_cmds.so to its hooks.",
)
READ_ONLY = Phrase("source_limit.kea", "Netledger only reads Kea. Make the change in Kea's configuration.")
NO_SUCH_SUBNET = Phrase("kea_no_such_subnet", "Kea's configuration does not have this subnet.")

FIRST_PAGE = 32
LARGEST_PAGE = 1024
GLOBAL_SUBNET_ID = 0
# The other states are of leases that have been reclaimed or released.
_STATES = {0: "Active", 1: "Declined"}


class _Lease(msgspec.Struct, rename="kebab", gc=False):
    ip_address: str
    subnet_id: int
    cltt: int
    valid_lft: int
    state: int = 0
    hw_address: str = ""
    client_id: str = ""
    hostname: str = ""

    def to_row(self) -> Lease:
        expiry = NEVER if self.valid_lft == UNLIMITED else datetime.fromtimestamp(self.cltt + self.valid_lft, UTC)
        client, state = hex_digits(self.hw_address or self.client_id), _STATES.get(self.state, "Expired")
        return Lease(self.ip_address, client, self.hostname.removesuffix("."), state, expiry)


class _LeasePage(msgspec.Struct):
    leases: list[_Lease]


class _HostPage(msgspec.Struct):
    hosts: list[Host]
    next: dict[str, int] = {}


class _Layout(NamedTuple):
    by_key: dict[str, Subnet]
    by_id: dict[int, Subnet]
    global_reservations: list[Reservation]
    has_host_database: bool


class KeaServer(Source):
    legacy = False

    def __init__(self, endpoint: Endpoint) -> None:
        self._control = Control(endpoint)

    def most_calls(self, wanted: int, *, whole_server: bool) -> int:
        # Kea runs one command at a time. And one connection reads the configuration once, for all its scopes.
        return 1

    def check(self) -> None:
        self._control.begin()
        self._control.command("version-get", dict[str, Any])

    def probe(self) -> None:
        self._control.begin()
        self._lease_page(0, 1)

    def list_targets(self) -> Sequence[Scope]:
        self._forget_layout()
        return [subnet.scope for subnet in self._layout.by_key.values()]

    def describe(self, name: str) -> Scope:
        self._forget_layout()
        return self._subnet(name).scope

    def read(self, name: str) -> Content:
        subnet = self._subnet(name)
        self._control.begin()
        try:
            leases = [lease.to_row() for lease in self._leases(subnet)]
        except (ValueError, OverflowError, OSError) as error:
            raise SourceFailure(MALFORMED(command="lease4-get-page", detail=str(error)[:100])) from None
        reservations = list(subnet.reservations)
        if self._layout.has_host_database:
            reservations += reserved(self._stored_hosts(subnet.id))
        if subnet.takes_global_reservations:
            reservations += inside(subnet.network, self._layout.global_reservations)
        return Content({Lease: leases, Reservation: reservations, Exclusion: subnet.exclusions})

    @property
    def abilities(self) -> Abilities:
        return Abilities(limit=READ_ONLY())

    def close(self) -> None:
        self._control.close()

    @cached_property
    def _layout(self) -> _Layout:
        self._control.begin()
        server = self._control.command("config-get", Configuration).server
        hosts = server.reservations + (self._stored_hosts(GLOBAL_SUBNET_ID) if server.hosts_databases else [])
        try:
            subnets = subnets_of(server)
            by_id = {subnet.id: subnet for subnet in subnets.values()}
            return _Layout(subnets, by_id, reserved(hosts), bool(server.hosts_databases))
        except ValueError as error:
            raise SourceFailure(MALFORMED(command="config-get", detail=str(error)[:100])) from None

    def _forget_layout(self) -> None:
        vars(self).pop("_layout", None)

    def _subnet(self, name: str) -> Subnet:
        if subnet := self._layout.by_key.get(name):
            return subnet
        raise Declined(NO_SUCH_SUBNET())

    def _leases(self, subnet: Subnet) -> Iterator[_Lease]:
        """Kea pages through all its leases by address, so a subnet's are those from its first address to its last.

        Pages start small and double. What the last one reads beyond the subnet is thus never much more than its own.
        """
        after, last, size = max(0, int(subnet.network[0]) - 1), int(subnet.network[-1]), FIRST_PAGE
        while after < last:
            limit = min(size, last - after)
            page = self._lease_page(after, limit)
            for lease in page:
                address = IPv4Address(lease.ip_address)
                if int(address) <= after:
                    raise ValueError("the leases are not in order")
                if (after := int(address)) > last:
                    return
                # Subnets may overlap. A lease whose subnet has been renumbered goes by its address alone.
                named = self._layout.by_id.get(lease.subnet_id, subnet)
                if named is subnet or address not in named.network:
                    yield lease
            if len(page) < limit:
                return
            size = min(2 * size, LARGEST_PAGE)

    def _lease_page(self, after: int, limit: int) -> list[_Lease]:
        arguments = {"from": str(IPv4Address(after)), "limit": limit}
        return self._control.command("lease4-get-page", _LeasePage, arguments, NO_LEASE_HOOK()).leases

    def _stored_hosts(self, subnet_id: int) -> list[Host]:
        # Source 0 is the configuration, which has been read.
        hosts: list[Host] = []
        place = {"source-index": 1}
        while place:
            arguments = {"subnet-id": subnet_id, "limit": LARGEST_PAGE, **place}
            page = self._control.command("reservation-get-page", _HostPage, arguments, NO_HOST_HOOK())
            hosts += page.hosts
            place = page.next if page.hosts else {}
        return hosts
