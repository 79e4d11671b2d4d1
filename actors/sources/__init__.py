"""The only code that talks to outside systems. Their quirks stay here."""

from actors.sources.base import Source
from actors.sources.dhcp_agent import DhcpAgent
from actors.sources.dns_agent import DnsAgent
from core.servers import DNS, Endpoint


def connect(endpoint: Endpoint) -> Source:
    return DnsAgent(endpoint) if endpoint.role == DNS else DhcpAgent(endpoint)
