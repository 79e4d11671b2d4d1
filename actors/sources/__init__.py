"""The only code that talks to outside systems. Their quirks stay here."""

from actors.sources.base import Source
from actors.sources.dhcp_writes import WritingDhcpAgent
from actors.sources.dns_writes import WritingDnsAgent
from core.servers import DNS, Endpoint


def connect(endpoint: Endpoint) -> Source:
    return WritingDnsAgent(endpoint) if endpoint.role == DNS else WritingDhcpAgent(endpoint)
