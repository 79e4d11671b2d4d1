"""IP addresses, in the spellings that reach Netledger."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


def as_address(text: str) -> str | None:
    """One spelling per address. None if the text is no address."""
    return _as_address(text) if len(text) < 64 and "%" not in text else None


def unmapped(address: Address) -> Address:
    """`::ffff:192.0.2.7` is `192.0.2.7`."""
    return getattr(address, "ipv4_mapped", None) or address


def without_port(text: str) -> str:
    found = _WITH_PORT.fullmatch(text)
    return found[1] or found[2] if found else text


def bracketed(host: str) -> str:
    """As a URL spells it."""
    return f"[{host}]" if ":" in host else host


def local_url(host: str, port: int) -> str:
    """Where this machine reaches a server that listens on this address."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{bracketed(host)}:{port}"


@lru_cache(maxsize=1 << 16)
def _as_address(text: str) -> str | None:
    try:
        return str(unmapped(ip_address(text.strip())))
    except ValueError:
        return None
