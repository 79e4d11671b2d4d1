"""Records from the wire, in the shape that the agents give them."""

import socket
from functools import cache

import dns.rdatatype as types
from dns.rdtypes.txtbase import TXTBase

from actors.sources.axfr.text import record_name, strings_text
from actors.sources.axfr.wire import MALFORMED, Entry, Reply
from core.dns import Record

_BIND_SIGNING_STATE = 65534
# These change whenever a zone is signed again.
SIGNING_TYPES = frozenset({types.RRSIG, types.NSEC, types.NSEC3, types.ZONEMD, _BIND_SIGNING_STATE})

_FAMILIES: dict[int, int] = {types.A: socket.AF_INET, types.AAAA: socket.AF_INET6}
# Types whose data is some 16-bit numbers, then a name.
_NUMBERS_BEFORE_NAME: dict[int, int] = {
    **dict.fromkeys((types.CNAME, types.DNAME, types.NS, types.PTR), 0),
    types.MX: 1,
    types.SRV: 3,
}


def record_of(reply: Reply, entry: Entry, zone: str) -> Record:
    record_type = _type_name(entry.type)
    try:
        value = _value(reply, entry)
    except MALFORMED:
        # One odd record must not cost the zone. RFC 3597 spells any data.
        value = f"\\# {entry.end - entry.data} {reply.wire[entry.data : entry.end].hex()}".rstrip()
    return Record(record_name(entry.owner, record_type, zone), record_type, value, entry.ttl)


def _value(reply: Reply, entry: Entry) -> str:
    wire, at = reply.wire, entry.data
    if entry.type in _FAMILIES:
        return socket.inet_ntop(_FAMILIES[entry.type], wire[at : entry.end])
    if entry.type in _NUMBERS_BEFORE_NAME:
        name_at = at + 2 * _NUMBERS_BEFORE_NAME[entry.type]
        name, end = reply.name_at(name_at)
        if end != entry.end:
            raise ValueError
        return "".join(f"{int.from_bytes(wire[each : each + 2])} " for each in range(at, name_at, 2)) + (name or ".")
    rdata = reply.rdata(entry)
    if entry.type == types.TXT and isinstance(rdata, TXTBase):
        return strings_text(rdata.strings)
    return rdata.to_text(chunksize=0)


@cache
def _type_name(number: int) -> str:
    return types.to_text(types.RdataType.make(number))
