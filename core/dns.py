"""Zones, records and the rules of their names."""

import re
import socket
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime
from ipaddress import ip_network
from typing import Self

from core.rows import Description, Row

IPV4_REVERSE = ".in-addr.arpa"
IPV6_REVERSE = ".ip6.arpa"

# Values of these types are addresses or names, where letter case and a final dot mean nothing.
_CASE_BLIND_TYPES = frozenset({"A", "AAAA", "CNAME", "MX", "NS", "PTR", "SRV"})
_FAMILIES = {"A": socket.AF_INET, "AAAA": socket.AF_INET6}
_CLASSLESS_LABEL = re.compile(r"(\d+)([/-])(\d+)")


class Zone(Description, frozen=True):
    kind = "zones"

    name: str
    type: str
    reverse: bool
    dynamic_update: str

    @property
    def key(self) -> str:
        return self.name


class Record(Row, frozen=True):
    """`name` is relative to the zone, with `@` for the apex. A PTR of a /24 is named as its address and a dot."""

    kind = "records"

    name: str
    type: str
    value: str
    ttl: int

    def identity(self) -> Hashable:
        if self.type in _CASE_BLIND_TYPES:
            return self.name.lower(), self.type, self.value.lower().rstrip(".")
        return self.name.lower(), self.type, "" if self.type == "SOA" else self.value

    def continues(self, earlier: Self, read_at: datetime) -> bool:
        if self.type == "SOA":
            return (without_serial(self.value), self.ttl) == (without_serial(earlier.value), earlier.ttl)
        return self == earlier


def without_serial(soa: str) -> list[str]:
    words = soa.split()
    return words[:2] + words[3:]


def canonical_name(name: str) -> str:
    return name.strip().strip(".").lower()


def is_reverse(zone: str) -> bool:
    return zone.lower().endswith((IPV4_REVERSE, IPV6_REVERSE))


def full_name(zone: str, name: str) -> str:
    return f"{zone}." if name == "@" else f"{name}.{zone}."


def listed_name(zone: str, name: str) -> str:
    """The name that reads give to the PTR record with this relative name."""
    if not (zone.lower().endswith(IPV4_REVERSE) and name.isdigit()):
        return name
    return ".".join([*reversed(zone[: -len(IPV4_REVERSE)].split(".")), name, ""])


def written_name(name: str, record_type: str) -> str:
    """A PTR that is listed as its address is written as its label."""
    return name[:-1].rpartition(".")[2] if record_type == "PTR" and name.endswith(".") else name


def reverse_network(zone: str) -> str | None:
    """The addresses that a reverse zone covers, RFC 2317 zones included. None for any other zone."""
    zone = canonical_name(zone)
    with suppress(ValueError, OverflowError):
        if zone.endswith(IPV6_REVERSE):
            nibbles = "".join(reversed(zone.removesuffix(IPV6_REVERSE).split(".")))
            return str(ip_network((int(nibbles.ljust(32, "0"), 16).to_bytes(16), len(nibbles[:33]) * 4)))
        if zone.endswith(IPV4_REVERSE):
            octets = zone.removesuffix(IPV4_REVERSE).split(".")[::-1]
            bits = len(octets) * 8
            if classless := _CLASSLESS_LABEL.fullmatch(octets[-1]):
                octets[-1], bits = classless[1], _classless_bits(int(classless[1]), classless[2], int(classless[3]))
            return str(ip_network(".".join(octets + ["0"] * (4 - len(octets))) + f"/{bits}"))
    return None


def _classless_bits(first: int, separator: str, second: int) -> int:
    """`0/26` and `0-26` give a prefix length; `0-63` gives the last address."""
    size = second - first + 1
    is_range = separator == "-" and size > 1 and size.bit_count() == 1
    return 33 - size.bit_length() if is_range else second


def addresses(zone: str, records: Sequence[Record]) -> list[str | None]:
    """The address that each record is about: the value of an A or AAAA, the owner of a PTR."""
    zone = canonical_name(zone)
    return [
        _ptr_address(record.name, zone) if record.type == "PTR" else _checked(record.type, record.value)
        for record in records
    ]


def _checked(record_type: str, address: str) -> str | None:
    try:
        socket.inet_pton(_FAMILIES[record_type], address)
    except (KeyError, OSError):
        return None
    return address


def _ptr_address(name: str, zone: str) -> str | None:
    if name.endswith(".") and _checked("A", name[:-1]):
        return name[:-1]
    if zone.endswith(IPV4_REVERSE):
        # Agents show a single label after the zone's own, in forward order: `192.0.2.0/26.5.`.
        labels = name[:-1].split(".")[-1:] if name.endswith(".") else name.split(".")
        labels += zone.removesuffix(IPV4_REVERSE).split(".")
        return _checked("A", ".".join(label for label in reversed(labels) if label.isdigit()))
    digits = "".join(reversed(f"{name}.{zone.removesuffix(IPV6_REVERSE)}".split(".")))
    return _checked("AAAA", ":".join(re.findall("....", digits))) if len(digits) == 32 else None
