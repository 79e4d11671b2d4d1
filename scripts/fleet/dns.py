"""What modern and legacy DNS agents share: their zones, reads, and the care of PTR records."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import ClassVar

from scripts.fleet.agent import Agent
from scripts.fleet.faults import Fault
from scripts.fleet.traffic import Traffic
from scripts.fleet.wire import (
    AgentError,
    BadRequest,
    Encoded,
    Json,
    Request,
    encode,
    number,
    part,
    required,
    text,
    timestamp,
)
from scripts.fleet.zones import Record, Zone, reverse_place

LISTED_TYPES = {"A", "AAAA", "CNAME", "PTR", "NS", "MX", "SRV", "TXT", "SOA"}
IPV4_REVERSE = ".in-addr.arpa"
FULL_ADDRESS = re.compile(r"\d+\.\d+\.[\d/]+\.(\d+)\.?")

Row = tuple[str, str, str, int]

ROUTES = {
    "GET /health": "health",
    "POST /dns/records/query": "records",
    "GET /dns/zones": "zones",
    "POST /dns/zones": "create_zone",
    "DELETE /dns/zones/{zone}": "delete_zone",
    "POST /dns/records/create": "create_record",
    "POST /dns/records/update": "update_record",
    "POST /dns/records/delete": "delete_record",
    "GET /dns/zones/{zone}/records": "records",
    "POST /dns/zones/{zone}/records": "create_record",
    "DELETE /dns/zones/{zone}/records/{type}/{name}": "delete_record",
}


class DnsAgent(Agent):
    role = "dns"
    hidden_zones: ClassVar[set[str]]
    soa_timers: ClassVar[str]
    no_reverse_zone: ClassVar[str]

    def __init__(self, name: str, url: str, key: str, traffic: Traffic) -> None:
        super().__init__(name, url, key, traffic)
        self.zones: dict[str, Zone] = {}  # by name in lower case
        self.primary = "ns1.corp.test."  # named in the SOA and NS records of new zones
        self.lists_all_types = False  # real agents drop the types that they do not know
        self.mirrors_reverse_zones = True  # a modern agent asked for 2.0.192.in-addr.arpa creates 192.0.2.in-addr.arpa

    def put_zone(
        self,
        name: str,
        records: Iterable[Record] = (),
        *,
        type: str = "Primary",
        dynamic_update: str = "Secure",
        loaded: bool = True,
    ) -> Zone:
        """Create or replace a zone, with an SOA whose serial is one higher, and an NS record unless one is given."""
        records = tuple(records)
        if not any(record.name == "@" and record.type == "NS" for record in records):
            records = (*records, Record("@", "NS", self.primary))
        key = self._target_key(name)
        authority = f"{self.primary} hostmaster.{self.primary.partition('.')[2]}"
        with self.lock:
            serial = self.zones[key].serial + 1 if key in self.zones else 1
            zone = self.zones[key] = Zone(name, records, authority, serial, type, dynamic_update, loaded)
        return zone

    def change_zone(self, name: str, *, add: Iterable[Record] = (), remove: Iterable[Record] = ()) -> None:
        """Change some records behind Netledger's back, as a colleague would, and raise the serial."""
        with self.lock:
            zone, gone = self.zone(name), set(remove)
            if absent := gone.difference(zone.records):
                raise LookupError(f"{name} does not hold {absent}")
            kept = [record for record in zone.records if record not in gone]
            self._store(replace(zone, records=(*kept, *add), serial=zone.serial + 1))

    def remove_zone(self, name: str) -> None:
        with self.lock:
            del self.zones[self._target_key(name)]

    def zone(self, name: str) -> Zone:
        if zone := self.zones.get(self._target_key(name)):
            return zone
        raise AgentError(f"the zone {name} was not found")

    def truth(self) -> dict[str, set[Row]]:
        """Each zone's (name, type, value, ttl), as Windows holds them. The SOA's value is in this agent's spelling."""
        with self.lock:
            return {
                zone.name: {record[:4] for record in zone.all_records(self.soa_timers)} for zone in self.zones.values()
            }

    def listed(self) -> dict[str, set[Row]]:
        """The same as this agent lists it: PTR names as addresses, with its omissions and misreadings."""
        with self.lock:
            return {zone.name: {record[:4] for record in self._listing(zone)} for zone in self._visible_zones()}

    def prepare(self) -> None:
        with self.lock:
            for zone in self.zones.values():
                self._pieces(zone)

    @abstractmethod
    def _read(self, zone: Zone, records: list[Record]) -> list[Record]:
        """What this kind of agent makes of the records."""

    def _target_key(self, name: str) -> str:
        return name.strip().lower().rstrip(".")

    def _target_of(self, route: str, params: dict[str, str], body: Json) -> str:
        return params.get("zone") or text(body, "name" if route == "create_zone" else "zone")

    def _store(self, zone: Zone) -> None:
        self.zones[self._target_key(zone.name)] = zone

    def _run(self, route: str, request: Request, fault: Fault | None) -> object:
        if not request.target and route not in ("health", "zones"):
            raise BadRequest("zone is required")
        return super()._run(route, request, fault)

    def _visible_zones(self) -> list[Zone]:
        return [zone for key, zone in self.zones.items() if key not in self.hidden_zones]

    def _serve_zones(self, request: Request) -> object:
        return [
            {
                "id": zone.name,
                "name": zone.name,
                "type": zone.type,
                "reverse": zone.reverse,
                "dynamicUpdate": "None" if self.legacy else zone.dynamic_update if zone.type == "Primary" else "",
                "serverId": "legacy-local" if self.legacy else "local",
            }
            for zone in self._visible_zones()
        ]

    def _serve_records(self, request: Request) -> object:
        zone = self.zone(request.target)
        if not zone.loaded:
            raise AgentError(f"the records of {zone.name} could not be enumerated")
        read_at = timestamp(datetime.now(UTC), self.legacy)
        return Encoded([f'"updatedAt":"{read_at}"'.encode().join(self._pieces(zone))])

    def _pieces(self, zone: Zone) -> list[bytes]:
        """A zone's JSON, cut where the time of the read belongs."""

        def build() -> list[bytes]:
            rows = [
                {
                    "id": f"{zone.name}|{type}|{name}|{value}",
                    "zoneId": zone.name,
                    "name": name,
                    "type": type,
                    "value": value,
                    "ttl": ttl,
                    "updatedAt": "",
                }
                for name, type, value, ttl, _ in self._listing(zone)
            ]
            return encode(rows, self.legacy).split(b'"updatedAt":""')

        return self._cached((zone.name, self.localized, self.lists_all_types), zone, build)

    def _listing(self, zone: Zone) -> list[Record]:
        known = [
            record
            for record in zone.all_records(self.soa_timers)
            if record.value.strip() and (record.type in LISTED_TYPES or self.lists_all_types)
        ]
        records = self._read(zone, known) if zone.loaded else []
        if not zone.name.lower().endswith(IPV4_REVERSE):
            return records
        network = ".".join(reversed(zone.name[: -len(IPV4_REVERSE)].split(".")))
        return [
            record._replace(name=f"{network}.{record.name}.")
            if record.type == "PTR" and record.name.isdecimal()
            else record
            for record in records
        ]

    def _create_zone(self, name: str, dynamic_update: str) -> None:
        name_server = Record("@", "NS", self.primary)
        self._store(Zone(name, (name_server,), f"{self.primary} hostmaster.", dynamic_update=dynamic_update))

    def _remove_ptr(self, zone: str, written: Json) -> None:
        if place := _ptr_of(zone, written):
            reverse_zone, ptr = place
            if reverse_zone in self.zones and self.zones[reverse_zone].type == "Primary":
                self._store(self.zones[reverse_zone].without(ptr))

    def _add_ptr(self, zone: str, written: Json, ttl: int, *, strict: bool = False) -> Json:
        """Return the result of the write that the PTR belongs to. Unless `strict`, any failure is the same warning."""
        if not (place := _ptr_of(zone, written)):
            return {"created": True}
        reverse_zone, ptr = place
        try:
            self._store(self.zone(reverse_zone).adding(ptr._replace(ttl=ttl)))
        except AgentError:
            if strict and reverse_zone in self.zones:
                raise
            return {"created": True, "warnings": [self.no_reverse_zone]}
        ids = {} if self.legacy else {"id": "", "zoneId": ""}
        name = f"{text(written, 'value')}."
        return {"created": True, "ptr": ids | {"name": name, "type": "PTR", "value": ptr.value, "ttl": ttl}}


def written_record(request: Request) -> Json:
    """The record of a create or delete, from whichever route brought it."""
    if "type" in request.params:
        return request.params | {"createPtr": request.params.get("createPtr") == "true"}
    return request.body if "zone" in request.params else part(request.body, "record")


def written_update(request: Request) -> tuple[Json, Json]:
    update = request.body if "zone" in request.params else part(request.body, "update")
    return part(update, "old"), part(update, "new")


def parse_record(written: Json) -> Record:
    name, type = required(written, "name"), required(written, "type").upper()
    if type == "PTR" and (address := FULL_ADDRESS.fullmatch(name)):
        name = address[1]  # right in a /24 zone only
    return Record(name, type, required(written, "value"), number(written, "ttl")).as_stored()


def _ptr_of(zone: str, written: Json) -> tuple[str, Record] | None:
    record = parse_record(written)
    if record.type != "A" or not written.get("createPtr"):
        return None
    reverse_zone, label = reverse_place(record.value)
    return reverse_zone, Record(label, "PTR", f"{zone}." if record.name == "@" else f"{record.name}.{zone}.")
