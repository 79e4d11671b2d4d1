"""Whose address a request has, when it may have come through proxies."""

import re
from collections.abc import Sequence
from ipaddress import ip_address, ip_network

from core.addresses import Address, Network, unmapped, without_port


def parse_networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(entry, strict=False) for entry in re.findall(r"[^\s,;]+", text))


def client_address(peer: str, forwarded_for: str, proxies: Sequence[Network]) -> str:
    """Each trusted proxy vouches for the hop before it. What lies further left is the client's own claim."""
    client, hops = _address(peer), forwarded_for.split(",")
    while client and hops and any(client in network for network in proxies) and (hop := _address(hops.pop())):
        client = hop
    return str(client or peer)


def _address(text: str) -> Address | None:
    """Some proxies add the port. A zone is dropped, as it can be any text."""
    try:
        return unmapped(ip_address(without_port(text.strip()).strip().partition("%")[0]))
    except ValueError:
        return None
