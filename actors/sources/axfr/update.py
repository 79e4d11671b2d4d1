"""A change of one record, as one RFC 2136 message: it happens whole, and only if its prerequisites hold."""

import dns.rcode
import dns.rdata
import dns.rdataclass
import dns.rdatatype
import dns.update
from dns.name import Name
from dns.rdtypes.ANY.TXT import TXT

from actors.sources.axfr.client import Client, rcode_of
from actors.sources.axfr.records import SIGNING_TYPES, record_of
from actors.sources.axfr.text import owner_name, parse_name, text_strings
from actors.sources.axfr.transfer import transfer
from actors.sources.axfr.wire import MALFORMED, Entry, Reply
from actors.sources.base import Declined, Stale
from core.dns import Record
from core.edits.changes import CREATE, DELETE, UPDATE, Abilities, actions
from core.messages import Phrase

CHANGED = Phrase("update_stale", "The record changed on the server just before the edit, so nothing was done.")
REFUSED = Phrase(
    "update_refused",
    "The server refused the update. Allow updates from Netledger's TSIG key (allow-update or update-policy),"
    " or see its log for a rule that the record breaks.",
)
NOT_PRIMARY = Phrase("update_not_primary", "The server takes no updates for this zone. Edit it on its primary.")
FAILED = Phrase("update_failed", "The server answered the update with {rcode}. Check its log.")
NO_ZONE_EDITS = Phrase(
    "source_limit.zones",
    "DNS has no way to create or delete a zone. Do that on the server, then change this server's list of zones.",
)
UNSENDABLE = Phrase("update_unsendable", "This record cannot be put in a DNS message. Check its name and length.")

_WRITTEN_TYPES = ("A", "AAAA", "CNAME", "MX", "NS", "PTR", "SRV", "TXT")
_DELETED_TYPES = tuple(
    dns.rdatatype.to_text(each)
    for each in dns.rdatatype.RdataType
    if each and not dns.rdatatype.is_metatype(each) and each not in (*SIGNING_TYPES, dns.rdatatype.SOA)
)
ABILITIES = Abilities(
    actions(Record),
    {CREATE: _WRITTEN_TYPES, UPDATE: _WRITTEN_TYPES, DELETE: _DELETED_TYPES},
    atomic=True,
    limit=NO_ZONE_EDITS(),
)


class Transferred:
    """The last transfer, which gives the prerequisites of each name's first update."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._zone: str | None = None
        self._entries: list[tuple[Reply, Entry]] = []
        self._changed: set[str] = set()

    def afresh(self, zone: str) -> list[tuple[Reply, Entry]]:
        self._zone, self._entries, self._changed = None, [], set()
        self._entries = list(transfer(self._client, zone))
        self._zone = zone
        return self._entries

    def owned_by(self, zone: str, name: str) -> list[tuple[Reply, Entry]]:
        name = name.lower()
        entries = self._entries if zone == self._zone and name not in self._changed else self.afresh(zone)
        return [(reply, entry) for reply, entry in entries if entry.owner.lower() == name]

    def note_change(self, name: str) -> None:
        self._changed.add(name.lower())


def send_update(client: Client, transferred: Transferred, zone: str, old: Record | None, new: Record | None) -> None:
    try:
        message = dns.update.UpdateMessage(parse_name(zone))
        if old:
            _replace(message, transferred, zone, old, new)
        elif new:
            _create(message, parse_name(owner_name(new.name, new.type, zone)), new)
        message.to_wire()
    except MALFORMED:
        raise Declined(UNSENDABLE()) from None
    for record in filter(None, (old, new)):
        transferred.note_change(owner_name(record.name, record.type, zone))
    match rcode := rcode_of(client.ask(message)):
        case dns.rcode.NOERROR:
            return
        case dns.rcode.NXRRSET | dns.rcode.YXRRSET | dns.rcode.YXDOMAIN | dns.rcode.NXDOMAIN:
            raise Stale(CHANGED())
        case dns.rcode.REFUSED:
            raise Declined(REFUSED())
        case dns.rcode.NOTAUTH | dns.rcode.NOTIMP:
            raise Declined(NOT_PRIMARY())
    raise Declined(FAILED(rcode=dns.rcode.to_text(rcode)))


def _create(message: dns.update.UpdateMessage, owner: Name, new: Record) -> None:
    # Without this a server would overwrite an alias, or drop the record and report success.
    message.absent(owner, None if new.type == "CNAME" else "CNAME")
    message.add(owner, new.ttl, _rdata(new))


def _replace(
    message: dns.update.UpdateMessage, transferred: Transferred, zone: str, old: Record, new: Record | None
) -> None:
    """A prerequisite names all the records of a name and type, byte for byte.

    They come from a transfer: a query would miss glue, and be answered by a child zone.
    """
    name = owner_name(old.name, old.type, zone)
    held = [
        (record, reply.rdata(entry))
        for reply, entry in transferred.owned_by(zone, name)
        if (record := record_of(reply, entry, zone)).type == old.type
    ]
    outgoing = [rdata for record, rdata in held if (record.identity(), record.ttl) == (old.identity(), old.ttl)]
    if not outgoing:
        raise Stale(CHANGED())
    owner = parse_name(name)
    message.present(owner, *(rdata for _, rdata in held))
    message.delete(owner, *outgoing)
    if new:
        # A TXT value that stays keeps its division into strings.
        message.add(owner, new.ttl, *(outgoing if new.value == old.value else [_rdata(new)]))


def _rdata(record: Record) -> dns.rdata.Rdata:
    if record.type == "TXT":
        return TXT(dns.rdataclass.IN, dns.rdatatype.TXT, text_strings(record.value))
    if record.type in ("A", "AAAA"):
        return dns.rdata.from_text("IN", record.type, record.value)
    *numbers, name = record.value.split()
    return dns.rdata.from_text("IN", record.type, " ".join([*numbers, parse_name(name).to_text()]))
