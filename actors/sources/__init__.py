"""The only code that talks to outside systems. Their quirks stay here."""

from collections.abc import Callable

from actors.sources.axfr.source import AxfrServer
from actors.sources.base import Source
from actors.sources.dhcp_writes import WritingDhcpAgent
from actors.sources.dns_writes import WritingDnsAgent
from actors.sources.kea.source import KeaServer
from core.servers import AGENT, AXFR, DHCP, DNS, KEA, Endpoint

SOURCES: dict[tuple[str, str], Callable[[Endpoint], Source]] = {
    (DNS, AGENT): WritingDnsAgent,
    (DHCP, AGENT): WritingDhcpAgent,
    (DNS, AXFR): AxfrServer,
    (DHCP, KEA): KeaServer,
}


def connect(endpoint: Endpoint) -> Source:
    return SOURCES[endpoint.role, endpoint.kind](endpoint)
