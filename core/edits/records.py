"""Zones and records, from what a user typed."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from msgspec.structs import replace

from core.dns import (
    IPV4_REVERSE,
    Record,
    Zone,
    addresses,
    full_name,
    is_reverse,
    listed_name,
    reverse_network,
)
from core.edits.text import clean_text, plain_address
from core.errors import Conflict, Invalid
from core.messages import Phrase

ZONE_TEXT = Phrase("invalid_zone.text", "{reason}")
ZONE_NAME = Phrase("invalid_zone.name", "The zone needs a name such as corp.example: letters, digits, - and _.")
REVERSE_NAME = Phrase(
    "invalid_zone.reverse", "Name a reverse zone by its network, as 192.0.2.0/24, or in reverse order, as 2.0.192."
)
ZONE_CHOICE = Phrase("invalid_zone.choice", "It must be one of {choices}.")
RECORD_TEXT = Phrase("invalid_record.text", "{reason}")
MISSING = Phrase("invalid_record.missing", "A record needs a zone, a name, a type and a value.")
RECORD_NAME = Phrase(
    "invalid_record.name", "The name must be @ or a name within {zone}, made of letters, digits, - and _."
)
PTR_NAME = Phrase("invalid_record.ptr_name", "A PTR record is named by an address within {zone}.")
FIXED = Phrase("invalid_record.fixed", "A record's name and type cannot change. Add a new record and delete this one.")
LONG_TEXT = Phrase("invalid_record.long", "A TXT value has 1 to {longest} characters.")
LONG_TTL = Phrase("invalid_record.ttl", "The TTL is at most {longest} seconds.")
BAD_VALUE = Phrase("dns_record_conflict.value", "The value of this {type} record must look like {example}")
NOT_IN_REVERSE = Phrase("dns_record_conflict.reverse", "A reverse zone holds no {type} records.")
NOT_IN_FORWARD = Phrase("dns_record_conflict.forward", "A PTR record belongs in a reverse zone.")

DEFAULT_TTL = 3600
LONGEST_TTL = 2**31 - 1
LONGEST_TEXT = 8000

_EXAMPLES = {
    "A": "192.0.2.7",
    "AAAA": "2001:db8::7",
    "CNAME": "host.corp.example.",
    "PTR": "host.corp.example.",
    "NS": "ns1.corp.example.",
    "MX": "10 mail.corp.example.",
    "SRV": "0 100 389 dc.corp.example.",
}
_NUMBERS_BEFORE_HOST = {"MX": 1, "SRV": 3}
_LABEL = re.compile(r"(?!-)[\w-]{1,63}(?<!-)", re.ASCII)
# Four plain octets would be an address, typed in an order that cannot be told.
_REVERSE_ZONE = re.compile(r"(\d+[-/]\d+\.)?(\d+\.){1,3}in-addr\.arpa|([\da-f]\.){1,31}ip6\.arpa", re.ASCII)
_QUOTED_STRINGS = re.compile(r'"[^"]*"(?: *"[^"]*")*')


def new_zone(name: str = "", reverse: bool = False, type: str = "", dynamic_update: str = "") -> Zone:
    name = clean_text(name, "name", ZONE_TEXT).strip(".")
    reverse = reverse or is_reverse(name)
    if not (clean := _reverse_zone_name(name) if reverse else _ascii_name(name)):
        raise Invalid(REVERSE_NAME() if reverse else ZONE_NAME(), field="name")
    updates = _choice(dynamic_update, ("None", "Secure", "Nonsecure"), "dynamicUpdate")
    return Zone(clean, _choice(type, ("Primary",), "type"), reverse, updates)


def new_record(zone: str, name: str = "", type: str = "", value: str = "", ttl: int = 0) -> Record:
    """A TTL of 0 or less stands for the default."""
    typed = {"name": name, "type": type.upper(), "value": value}
    name, type, value = (_required(text, field) for field, text in typed.items())
    if is_reverse(zone) and type in ("A", "AAAA", "MX", "SRV"):
        raise Conflict(NOT_IN_REVERSE(type=type), field="type")
    if type == "PTR" and not is_reverse(zone):
        raise Conflict(NOT_IN_FORWARD(), field="type")
    return Record(typed_name(zone, name, type), type, _value(zone, type, value), _ttl(ttl, DEFAULT_TTL))


def changed_record(
    zone: str, old: Record, name: str | None = None, type: str | None = None, value: str | None = None, ttl: int = 0
) -> Record:
    """What is left out, or is only spelled another way, keeps its value."""
    if type is not None and type.strip().upper() != old.type:
        raise Invalid(FIXED(), field="type")
    if (
        name not in (None, old.name)
        and typed_name(zone, _required(name or "", "name"), old.type).lower() != old.name.lower()
    ):
        raise Invalid(FIXED(), field="name")
    new = replace(old, ttl=_ttl(ttl, old.ttl))
    # A browser sends a long TXT value back with its own line breaks.
    if value is None or value.replace("\r\n", "\n").strip() == old.value.strip():
        return new
    retyped = replace(new, value=_value(zone, old.type, _required(value, "value")))
    return new if retyped.identity() == old.identity() else retyped


def ptr_name(zone: str, address: str) -> str:
    """The name, as reads spell it, of an address's PTR in a reverse zone that covers it."""
    labels = ip_address(address).reverse_pointer.split(".")
    # An RFC 2317 zone is as deep as the address itself.
    return listed_name(zone, ".".join(labels[: max(1, len(labels) - len(zone.split(".")))]))


def _required(text: str, field: str) -> str:
    if clean := clean_text(text, field, RECORD_TEXT):
        return clean
    raise Invalid(MISSING(), field=field)


def _choice(text: str, choices: tuple[str, ...], field: str) -> str:
    """The first is the default."""
    for choice in choices:
        if text.strip().lower() in ("", choice.lower()):
            return choice
    raise Invalid(ZONE_CHOICE(choices=", ".join(choices)), field=field)


def _ttl(ttl: int, default: int) -> int:
    if ttl > LONGEST_TTL:
        raise Invalid(LONG_TTL(longest=LONGEST_TTL), field="ttl")
    return ttl if ttl > 0 else default


def _address(text: str) -> IPv4Address | IPv6Address:
    if "%" in text:
        raise ValueError("An interface's name means nothing in DNS")
    return ip_address(text)


def _ascii_name(name: str) -> str:
    """With other scripts in Punycode. Empty if it is no domain name."""
    with suppress(UnicodeError):
        if len(name) <= 253 and len(encoded := name.encode("idna").decode()) <= 253:
            return encoded if all(map(_LABEL.fullmatch, encoded.split("."))) else ""
    return ""


def _reverse_zone_name(name: str) -> str:
    name = name.lower()
    with suppress(ValueError):
        first, _, bits = name.partition("/")
        address = _address(first)
        labels, step = address.reverse_pointer.split("."), 8 if address.version == 4 else 4
        host_labels, rest = divmod(address.max_prefixlen - int(bits), step)
        is_network = not rest and host_labels > 0 and set(labels[:host_labels]) == {"0"}
        name = ".".join(labels[host_labels:]) if is_network else ""
    name += "" if is_reverse(name) else IPV4_REVERSE
    return name if _REVERSE_ZONE.fullmatch(name) and reverse_network(name) else ""


def typed_name(zone: str, name: str, type: str) -> str:
    if type != "PTR":
        return _relative_name(zone, name)
    try:
        address = str(_address(name.rstrip(".")))
    except ValueError:
        address, name = "", listed_name(zone, _relative_name(zone, name))
    else:
        name = ptr_name(zone, address)
    (owner,) = addresses(zone, [Record(name, type, "", 0)])
    if not owner or (address and ip_address(owner) != ip_address(address)):
        raise Invalid(PTR_NAME(zone=zone), field="name")
    return name


def _relative_name(zone: str, name: str) -> str:
    bare = name.removesuffix(".")
    if bare.lower() in ("@", zone.lower()):
        return "@"
    is_full = bare.lower().endswith(f".{zone.lower()}")
    relative = bare[: -len(zone) - 1] if is_full else bare
    wildcard = "*." if relative.startswith("*.") else ""
    clean = relative if relative == "*" else _ascii_name(relative.removeprefix(wildcard))
    if not clean or (bare != name and not is_full) or len(f"{wildcard}{clean}.{zone}") > 253:
        raise Invalid(RECORD_NAME(zone=zone), field="name")
    return wildcard + clean


def _value(zone: str, type: str, value: str) -> str:
    if type == "TXT":
        # As a zone file spells it: quoted strings, which clients join.
        text = "".join(value.split('"')[1::2]).strip() if _QUOTED_STRINGS.fullmatch(value) else value
        if not 0 < len(text) <= LONGEST_TEXT:
            raise Invalid(LONG_TEXT(longest=LONGEST_TEXT), field="value")
        return text
    if type not in _EXAMPLES:
        return value
    try:
        if type in ("A", "AAAA"):
            address = plain_address(value[:255])
            return str(IPv4Address(address) if type == "A" else IPv6Address(str(_address(address))))
        *numbers, host = value.split()
        if len(numbers) == _NUMBERS_BEFORE_HOST.get(type, 0) and all(0 <= int(each) < 2**16 for each in numbers):
            # A lone dot says that there is no such service.
            host = host if numbers and host == "." else _host(zone, host, may_be_short=type != "PTR")
            return " ".join([*(str(int(each)) for each in numbers), host])
    except ValueError:
        pass
    raise Conflict(BAD_VALUE(type=type, example=_EXAMPLES[type]), field="value")


def _host(zone: str, host: str, *, may_be_short: bool) -> str:
    """One label is a name in the zone. More are a full name, with or without the final dot."""
    if may_be_short and "." not in host:
        host = full_name(zone, host)
    clean = _ascii_name(host.removesuffix("."))
    if not clean or clean.rpartition(".")[2].isdigit():
        raise ValueError(host)
    return f"{clean}."
