"""Whose address a request has, when it may have come through proxies."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network


def parse_networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(entry, strict=False) for entry in re.findall(r"[^\s,;]+", text))


def client_address(peer: str, forwarded_for: str, proxies: Sequence[Network]) -> str:
    """Each trusted proxy vouches for the hop before it. What lies further left is the client's own claim."""
    client, hops = _address(peer), forwarded_for.split(",")
    while client and hops and any(client in network for network in proxies) and (hop := _address(hops.pop())):
        client = hop
    return str(client or peer)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port. A zone is dropped, as it can be any text."""
    with_port = re.fullmatch(r"\[(.+)\](?::\d+)?|([\d.]+):\d+", text.strip())
    try:
        address = ip_address((with_port[1] or with_port[2] if with_port else text).strip().partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
