"""A DNS server that needs no agent."""

from collections.abc import Sequence

import dns.flags
import dns.rcode
import dns.rrset

from actors.sources.axfr.client import Client, rcode_of
from actors.sources.axfr.records import SIGNING_TYPES, record_of
from actors.sources.axfr.text import parse_name
from actors.sources.axfr.transfer import is_soa, question, require_success, serial_of, transfer
from actors.sources.axfr.update import ABILITIES, Transferred, send_update
from actors.sources.base import Declined, Source
from core.dns import Record, Zone, is_reverse
from core.edits.changes import Abilities, Change
from core.rows import Content
from core.servers import Endpoint

# BIND serves ten transfers at once by default, and its secondaries need some of them.
MOST_TRANSFERS = 4


class AxfrServer(Source):
    legacy = False

    def __init__(self, endpoint: Endpoint) -> None:
        self._url = endpoint.url
        self._zones = endpoint.zones
        self._client = Client(endpoint)
        self._transferred = Transferred(self._client)

    def most_calls(self, wanted: int, *, whole_server: bool) -> int:
        return min(wanted, MOST_TRANSFERS)

    def check(self) -> None:
        self._serial(self._zones[0])

    def probe(self) -> None:
        """One zone that can be transferred is enough: the others fail on their own, when they are read."""
        refusals = []
        for zone in self._zones:
            try:
                return self._try_transfer(zone)
            except Declined as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def list_targets(self) -> Sequence[Zone]:
        """DNS cannot list zones, or tell a primary from a secondary, so these are the registered ones."""
        return [Zone(name, "Primary", is_reverse(name), "None") for name in self._zones]

    def marker(self, name: str) -> str | None:
        serial = self._serial(name)
        return None if serial is None else self._marker(serial)

    def read(self, name: str) -> Content:
        entries = iter(self._transferred.afresh(name)) if self.is_editing else transfer(self._client, name)
        reply, soa = next(entries)
        records = [record_of(reply, soa, name)]
        records += (record_of(each, entry, name) for each, entry in entries if entry.type not in SIGNING_TYPES)
        return Content({Record: records}, self._marker(serial_of(reply, soa)))

    @property
    def abilities(self) -> Abilities:
        return ABILITIES

    def apply(self, name: str, change: Change) -> None:
        old, new = (row if isinstance(row, Record) else None for row in (change.old, change.new))
        send_update(self._client, self._transferred, name, old, new)

    def close(self) -> None:
        """Each exchange has closed its own connection."""

    def _marker(self, serial: int) -> str:
        # Another address or key may be shown another view of the zone, with the same serial.
        return f"{serial} {self._url} {self._client.key.name if self._client.key else ''}"

    def _serial(self, zone: str) -> int | None:
        reply = self._client.ask(question(zone, "SOA"))
        answers = reply.answers if reply.flags & dns.flags.AA else []
        return next((serial_of(reply, entry) for entry in answers if is_soa(entry, zone)), None)

    def _try_transfer(self, zone: str) -> None:
        """Asks for the changes since the present serial. That needs the right to transfer, and moves no data."""
        request = question(zone, "IXFR")
        soa = f". . {self._serial(zone) or 0} 0 0 0 0"
        request.authority.append(dns.rrset.from_text(parse_name(zone), 0, "IN", "SOA", soa))
        reply = self._client.ask(request)
        if rcode_of(reply) in (dns.rcode.NOTIMP, dns.rcode.FORMERR):
            reply = self._client.ask(question(zone, "AXFR"))
        require_success(reply, zone)
