"""The DNS agent for Windows Server 2008, which drives `dnscmd` and reads its text."""

from datetime import UTC, datetime
from typing import ClassVar

from scripts.fleet.dns import LISTED_TYPES, ROUTES, DnsAgent, parse_record, written_record, written_update
from scripts.fleet.server import Exchange
from scripts.fleet.wire import AgentError, Encoded, Json, Request, part, text, timestamp
from scripts.fleet.zones import DEFAULT_TTL, Record, Zone

AGING = "[Aging:3734410]"


class LegacyDnsAgent(DnsAgent):
    legacy = True
    routes = ROUTES | {"POST /dns/zones/{zone}/records/batch": "batch"}
    error_code = "INTERNAL_ERROR"
    workers = 1
    unescaped = None
    hidden_zones: ClassVar[set[str]] = {"trustanchors"}
    soa_timers = " 900 600 86400 3600"
    no_reverse_zone = "PTR_REVERSE_ZONE_NOT_FOUND"

    def _decode(self, exchange: Exchange) -> str:
        has_charset = "charset=" in exchange.headers.get("content-type", "").lower()
        return exchange.body.decode("utf-8" if has_charset else "cp1252", errors="replace")

    def _serve_health(self, request: Request) -> object:
        now = timestamp(datetime.now(UTC), legacy=True)
        return {"status": "ok", "mode": "legacy", "time": now, "microsoftDnsWmi": "available", "dnscmd": "available"}

    def _serve_records(self, request: Request) -> object:
        try:
            return super()._serve_records(request)
        except AgentError:
            return []

    def _hide_tool_failure(self, route: str, request: Request) -> object:
        return [] if route == "records" else super()._hide_tool_failure(route, request)

    def _read(self, zone: Zone, records: list[Record]) -> list[Record]:
        """Misread as the agent misreads `dnscmd`, whose lines are `label [Aging:n] ttl type value`.

        Only a name's first line has the label. On a later one the aging mark is taken for it, and sticks until the
        next name. A label that looks like a type is taken for the type, and its line for one more of the name before.
        """
        rows: dict[tuple[str, str, str], Record] = {}
        previous, read_label = None, "@"
        for record in sorted(records, key=_enumeration_order):
            label, dot, parent = record.name.partition(".")
            first_line, previous = record.name.lower() != previous, record.name.lower()
            type, value, ttl = record.type, " ".join(record.value.replace("\n", '" "').split()), record.ttl
            if first_line and label.upper() in LISTED_TYPES:
                mark = f"{AGING} " if record.aging else ""
                type, value, ttl = label.upper(), f"{mark}{ttl} {type} {value}", DEFAULT_TTL
            elif first_line:
                read_label = label
            elif record.aging:
                read_label = AGING
            name = read_label + dot + parent
            rows.setdefault((name.lower(), type, value.lower()), Record(name, type, value, ttl))
        return list(rows.values())

    def _serve_create_zone(self, request: Request) -> object:
        if request.target not in self.zones:
            self._create_zone(text(request.body, "name"), "None")
        return {"created": True}

    def _serve_delete_zone(self, request: Request) -> object:
        self.zones.pop(request.target, None)
        return {"deleted": True}

    def _serve_create_record(self, request: Request) -> object:
        # Having added nothing, the agent writes nothing where `data` belongs, which leaves its reply invalid.
        return self._create(request.target, written_record(request)) or Encoded()

    def _serve_update_record(self, request: Request) -> object:
        self._update(request, *written_update(request))
        return {"created": True}

    def _serve_delete_record(self, request: Request) -> object:
        self._delete(request.target, written_record(request))
        return {"deleted": True}

    def _serve_batch(self, request: Request) -> object:
        for update in request.body.get("update") or []:
            self._update(request, part(update, "old"), part(update, "new"))
        for written in request.body.get("add") or []:
            self._create(request.target, written)
        for written in request.body.get("delete") or []:
            self._delete(request.target, written)
        return {"applied": True}

    def _create(self, zone: str, written: Json) -> Json | None:
        record = parse_record(written)._replace(ttl=DEFAULT_TTL)
        if _protected(record) or self.zone(zone).holds(record):
            return None
        if record.type not in LISTED_TYPES:
            raise AgentError(f"records of type {record.type} are not supported")
        self._store(self.zone(zone).adding(record))
        return self._add_ptr(zone, written, DEFAULT_TTL)

    def _update(self, request: Request, written_old: Json, written_new: Json) -> None:
        old, new = parse_record(written_old), parse_record(written_new)
        if old.type != new.type:
            raise AgentError("an update cannot change the type")
        if _protected(old) or _protected(new) or self.zone(request.target).holds(new):
            return
        self._delete(request.target, written_old)
        request.midway()
        self._create(request.target, written_new)

    def _delete(self, zone: str, written: Json) -> None:
        record = parse_record(written)
        if zone in self.zones and not _protected(record):
            self._store(self.zones[zone].without(record))
            self._remove_ptr(zone, written)


def _enumeration_order(record: Record) -> tuple[bool, str, str]:
    label, _, parent = record.name.lower().partition(".")
    return record.name != "@", parent, label


def _protected(record: Record) -> bool:
    return record.type == "SOA" or (record.type == "NS" and record.name == "@")
