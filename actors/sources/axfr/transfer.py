"""Asking for a zone."""

from collections.abc import Iterator

import dns.message
import dns.rcode
import dns.rdatatype

from actors.sources.axfr.client import NOT_DNS, Client, rcode_of
from actors.sources.axfr.text import parse_name
from actors.sources.axfr.wire import Entry, Reply
from actors.sources.base import Declined
from actors.sources.tcp import TOO_LARGE
from core.config import MEGABYTE, config
from core.errors import SourceFailure
from core.messages import Phrase

REFUSED = Phrase(
    "transfer_refused",
    "The server refused to transfer {zone}. Allow transfers to Netledger's TSIG key or address (allow-transfer).",
)
NOT_SERVED = Phrase(
    "zone_not_served", "The server is not authoritative for {zone}. Correct the name, or take it off the list of zones."
)
FAILED = Phrase("transfer_failed", "The server answered {rcode} for {zone}. Check its log: the zone may not be loaded.")
CUT = Phrase(
    "transfer_cut", "The zone transfer stopped before its end. Check the server's log, and any firewall on the way."
)

# A record counts for what it takes in memory: compressed, it can be a hundredth of that.
BYTES_PER_RECORD = 100


def question(name: str, record_type: str) -> dns.message.Message:
    """Without recursion, so that only the server's own data answers."""
    return dns.message.make_query(parse_name(name), record_type, flags=0)


def transfer(client: Client, zone: str) -> Iterator[tuple[Reply, Entry]]:
    """Every record, the SOA first. They can be believed only once the iterator has ended."""
    room, opened = config().max_reply_bytes, False
    with client.exchange(question(zone, "AXFR"), CUT) as exchange:
        while True:
            reply = exchange.receive()
            if opened and rcode_of(reply):
                raise SourceFailure(CUT())
            require_success(reply, zone)
            room -= len(reply.wire) + sum(BYTES_PER_RECORD + len(entry.owner) for entry in reply.answers)
            if room < 0:
                raise SourceFailure(TOO_LARGE(megabytes=config().max_reply_bytes // MEGABYTE))
            if not opened and not (reply.answers and is_soa(reply.answers[0], zone)):
                raise Declined(REFUSED(zone=zone))
            for entry in reply.answers:
                if opened and is_soa(entry, zone):
                    if entry is not reply.answers[-1]:
                        raise SourceFailure(NOT_DNS())
                    exchange.finish()
                    return
                opened = True
                yield reply, entry


def require_success(reply: Reply, zone: str) -> None:
    match rcode := rcode_of(reply):
        case dns.rcode.NOERROR:
            return
        case dns.rcode.REFUSED:
            raise Declined(REFUSED(zone=zone))
        case dns.rcode.NOTAUTH | dns.rcode.NXDOMAIN:
            raise Declined(NOT_SERVED(zone=zone))
    raise Declined(FAILED(zone=zone, rcode=dns.rcode.to_text(rcode)))


def is_soa(entry: Entry, zone: str) -> bool:
    return entry.type == dns.rdatatype.SOA and entry.owner.lower() == f"{zone}."


def serial_of(reply: Reply, soa: Entry) -> int:
    """Four timers of four bytes follow it."""
    return int.from_bytes(reply.wire[soa.end - 20 : soa.end - 16])
