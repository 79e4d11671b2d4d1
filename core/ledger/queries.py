"""What people type into a search box."""

import re
from contextlib import suppress
from ipaddress import ip_network
from typing import NamedTuple

from core.addresses import Network, unmapped, without_port
from core.dhcp import mac_digits
from core.dns import reverse_network
from core.errors import Invalid
from core.ledger import pasted
from core.messages import Phrase

EMPTY = Phrase("invalid_query", "Type an address, a range such as 10.0.0.0/24, a MAC, or part of a name.")
BAD_RANGE = Phrase("invalid_query.range", "{text} is no valid range. Write one as 10.0.0.0/24 or 2001:db8::/48.")
BAD_ADDRESS = Phrase("invalid_address", "This is no IPv4 or IPv6 address.")


FEWEST_MAC_DIGITS = 4
_IPV4_START = re.compile(r"\d{1,3}(\.\d{1,3}){1,2}(\.[*x]?)*|\d{1,3}(\.\*?)+", re.ASCII)
_BAD_RANGE = re.compile(r"(\d+(\.\d+)+|[\da-f]*:[\da-f:]*)/[\d.]*|\d+(\.\d+){3} ?- ?\d+(\.\d+){3}")
# A URL, a share, a computer's account, and a host with a port as most programs and as BIND log it.
_AROUND_A_HOST = re.compile(
    r"(?:[a-z]+://|\\\\)(?:[^@/]+@)?([\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:[/\\?].*)?"
    r"|(?:[\w.-]+\\)?([\w-]+)\$|([\w-]+(?:\.[\w-]+)+):\d+|([\da-f]+[.:][\da-f.:]+)#\d+"
)


class Query(NamedTuple):
    """The ways in which a text can be read. `cafe` is both part of a name and part of a MAC."""

    network: Network | None = None
    mac: str = ""
    name: str = ""


def parse_query(text: str) -> Query:
    typed = pasted.visible(text).strip().strip("\"'“”‘’").strip().lower()
    plain = _plain(typed)
    if around := _AROUND_A_HOST.fullmatch(plain):
        typed = plain = around[around.lastindex or 0]
    elif plain.isascii() and (not typed.isascii() or "[.]" in typed):
        typed = plain
    network, mac = _network(plain), mac_digits(plain)
    if network:
        # Eight pairs of digits are an IPv6 address, and also a 64-bit client id.
        return Query(network, mac if len(mac) == 16 and ":" in plain else "")
    if _BAD_RANGE.fullmatch(plain):
        raise Invalid(BAD_RANGE(text=plain), field="q")
    if re.fullmatch(r"([\da-f]{1,2}[:-]){5}[\da-f]{1,2}", plain):
        # `arp` on BSD and macOS leaves out leading zeros.
        return Query(mac="".join(pair.zfill(2) for pair in re.split("[:-]", plain)))
    if re.fullmatch(r"01[\da-f]{2}(\.[\da-f]{4}){2}\.[\da-f]{2}|01([:-]?[\da-f]{2}){6}", plain):
        # A client id that wraps a MAC. Servers list either, and the MAC is part of both.
        return Query(mac=re.sub("[.:-]", "", plain)[2:])
    # A leading star is a wildcard record's own name only if a dot follows.
    name = typed.rstrip("*.") if typed.startswith("*.") else typed.strip("*.")
    if not name:
        raise Invalid(EMPTY(), field="q")
    return Query(_reverse_network(name), mac if len(mac) >= FEWEST_MAC_DIGITS else "", name)


def _reverse_network(name: str) -> Network | None:
    return ip_network(covered) if (covered := reverse_network(name)) else None


def parse_address(text: str) -> Network:
    """As a network of one address."""
    network = _network(_plain(text))
    if network is None or network.num_addresses != 1:
        raise Invalid(BAD_ADDRESS(), field="ip")
    return network


def _plain(text: str) -> str:
    """Chinese keyboards type full-width digits and stops, and reports defang addresses as 10.0.0[.]5."""
    text = pasted.plain(text).replace("。", ".").replace("[.]", ".").strip("()<>,; ")
    return re.sub(r" ?/ ?|(?<=\d) (?=255(?:\.\d+){3}$)", "/", text)


def _network(text: str) -> Network | None:
    text = without_port(text)
    if _IPV4_START.fullmatch(text):
        octets = re.findall(r"\d+", text)
        text = ".".join([*octets, "0", "0", "0"][:4]) + f"/{8 * len(octets)}"
    if ":" not in text:
        # Printers and spreadsheets pad octets with zeros, and mean them as decimal.
        text = re.sub(r"\b0+(?=\d)", "", text).removesuffix(".")
    with suppress(ValueError):
        network = ip_network(re.sub(r"%[^/]*", "", text) if ":" in text else text, strict=False)
        return ip_network(unmapped(network.network_address)) if network.num_addresses == 1 else network
    return None
