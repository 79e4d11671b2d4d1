"""The records of one DNS message, found without making objects of them.

That is most of a transfer's cost in dnspython, which is left with signatures and the rarer types of data.
"""

import struct
from typing import NamedTuple

import dns.exception
import dns.rdata
import dns.rdataclass
import dns.rdatatype

from actors.sources.axfr.text import label_text

_HEADER = struct.Struct("!6H")
_FIELDS = struct.Struct("!HHIH")
_POINTER = 0xC0
LONGEST_NAME = 255
MOST_POINTERS = 127

MALFORMED = (dns.exception.DNSException, struct.error, IndexError, ValueError)


class Entry(NamedTuple):
    """One record. `owner` ends in a dot, unless it is the root. The rest are offsets into the message."""

    owner: str
    type: int
    ttl: int
    start: int
    data: int
    end: int


class Reply:
    """Raises one of `MALFORMED`. Every record is in `entries`, and those of the answer section in `answers` too."""

    def __init__(self, wire: bytes) -> None:
        self.wire = wire
        self._names: dict[int, tuple[str, int]] = {}
        self.id, self.flags, questions, answers, authority, additional = _HEADER.unpack_from(wire)
        at = _HEADER.size
        for _ in range(questions):
            at = self.name_at(at)[1] + 4
        self.entries: list[Entry] = []
        for _ in range(answers + authority + additional):
            owner, fields = self.name_at(at)
            record_type, _, ttl, length = _FIELDS.unpack_from(wire, fields)
            data = fields + _FIELDS.size
            self.entries.append(Entry(owner, record_type, ttl, at, data, data + length))
            at = data + length
        if at != len(wire):
            raise ValueError("the records do not fill the message")
        self.answers = self.entries[:answers]
        self.signature = self.entries[-1] if additional and self.entries[-1].type == dns.rdatatype.TSIG else None

    def name_at(self, at: int) -> tuple[str, int]:
        """The name, and the offset after it."""
        text, _, end = self._name(at, MOST_POINTERS)
        return text, end

    def rdata(self, entry: Entry) -> dns.rdata.Rdata:
        rdclass = dns.rdataclass.ANY if entry.type == dns.rdatatype.TSIG else dns.rdataclass.IN
        rdtype = dns.rdatatype.RdataType.make(entry.type)
        return dns.rdata.from_wire(rdclass, rdtype, self.wire, entry.data, entry.end - entry.data)

    def _name(self, start: int, pointers_left: int) -> tuple[str, int, int]:
        """Also gives the name's length in bytes."""
        wire, at, text = self.wire, start, ""
        while 0 < (length := wire[at]) < 64 and at - start < LONGEST_NAME:
            text += label_text(wire[at + 1 : at + 1 + length]) + "."
            at += 1 + length
        rest, size, end = "", 1, at + 1
        if length:
            target, end = (length ^ _POINTER) << 8 | wire[at + 1], at + 2
            if length < _POINTER or target >= start or not pointers_left:
                raise ValueError("a name is not well formed")
            if target not in self._names:
                self._names[target] = self._name(target, pointers_left - 1)[:2]
            rest, size = self._names[target]
        if (size := size + at - start) > LONGEST_NAME:
            raise ValueError("a name is too long")
        return text + rest, size, end
