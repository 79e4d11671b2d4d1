"""Names and strings as people read them. Only what would be unreadable or ambiguous becomes `\\DDD`."""

import re
from collections.abc import Sequence

import dns.name

from core.dns import full_name, listed_name, written_name

LONGEST_STRING = 255

_is_plain = re.compile(rb"[\w*/-]+").fullmatch
_UNCLEAR_IN_LABEL = re.compile("[\0- .\\\\@\x7f\udc80-\udcff]")
_UNSTORABLE = re.compile("[\0\udc80-\udcff]")


def label_text(label: bytes) -> str:
    return label.decode() if _is_plain(label) else _escaped(label, _UNCLEAR_IN_LABEL)


def parse_name(text: str) -> dns.name.Name:
    """The reverse of `label_text`, for a whole name. Windows keeps UTF-8 in labels, so none becomes `xn--`."""
    return dns.name.from_text(text.encode())


def strings_text(strings: Sequence[bytes]) -> str:
    """A TXT record's strings, joined by spaces, except where one long value was cut to fit."""
    joined = b"".join(string + (b"" if len(string) == LONGEST_STRING else b" ") for string in strings[:-1])
    return _escaped(joined + strings[-1], _UNSTORABLE)


def text_strings(text: str) -> list[bytes]:
    data = text.encode()
    return [data[at : at + LONGEST_STRING] for at in range(0, len(data) or 1, LONGEST_STRING)]


def record_name(owner: str, record_type: str, zone: str) -> str:
    """A name as `core.dns.Record` has it. `zone` is in lower case. A name outside it stays whole."""
    cut = len(owner) - len(zone) - 2
    if cut < 0 or owner[cut:].lower() != f".{zone}.":
        return "@" if owner.lower() == f"{zone}." else owner
    return listed_name(zone, owner[:cut]) if record_type == "PTR" else owner[:cut]


def owner_name(name: str, record_type: str, zone: str) -> str:
    """The reverse of `record_name`."""
    label = written_name(name, record_type)
    return label if label.endswith(".") else full_name(zone, label)


def _escaped(raw: bytes, unwanted: re.Pattern[str]) -> str:
    return unwanted.sub(lambda found: f"\\{ord(found[0]) & 0xFF:03}", raw.decode(errors="surrogateescape"))
