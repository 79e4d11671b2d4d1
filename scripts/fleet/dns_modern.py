"""The DNS agent that drives PowerShell's DnsServer cmdlets."""

import re
from typing import ClassVar

from scripts.fleet.dns import IPV4_REVERSE, ROUTES, DnsAgent, parse_record, written_record, written_update
from scripts.fleet.wire import AgentError, Request, text
from scripts.fleet.zones import DEFAULT_TTL, Record, Zone

CREATABLE_TYPES = {"A", "AAAA", "CNAME", "PTR", "TXT"}
NON_ASCII = re.compile(r"[^\x00-\x7f]")


class ModernDnsAgent(DnsAgent):
    legacy = False
    routes = ROUTES | {"PUT /dns/zones/{zone}/records": "update_record"}
    hidden_zones: ClassVar[set[str]] = {"trustanchors", "0.in-addr.arpa", "127.in-addr.arpa", "255.in-addr.arpa"}
    soa_timers = ""
    no_reverse_zone = "未找到参照的反向查找区域，无法创建 PTR 记录"

    def _serve_health(self, request: Request) -> object:
        return {"status": "ok", "role": "dns-agent", "powerShellTimeoutSeconds": 180}

    def _read(self, zone: Zone, records: list[Record]) -> list[Record]:
        if not self.localized:
            return records
        return [
            record._replace(name=NON_ASCII.sub("\ufffd", record.name), value=NON_ASCII.sub("\ufffd", record.value))
            for record in records
        ]

    def _serve_create_zone(self, request: Request) -> object:
        name = text(request.body, "name")
        if request.body.get("reverse") and self.mirrors_reverse_zones and name.endswith(IPV4_REVERSE):
            name = ".".join(reversed(name.removesuffix(IPV4_REVERSE).split("."))) + IPV4_REVERSE
        if self._target_key(name) in self.zones:
            raise AgentError(f"the zone {name} already exists")
        self._create_zone(name, text(request.body, "dynamicUpdate") or "None")
        self.zone(request.target)
        return {"created": True}

    def _serve_delete_zone(self, request: Request) -> object:
        self.remove_zone(self.zone(request.target).name)
        return {"deleted": True}

    def _serve_create_record(self, request: Request) -> object:
        written = written_record(request)
        record = parse_record(written)
        ttl = record.ttl if record.ttl > 0 else DEFAULT_TTL
        self._add(request.target, record._replace(ttl=ttl))
        if written.get("createPtr"):
            request.midway()
        return self._add_ptr(request.target, written, ttl, strict=True)

    def _serve_update_record(self, request: Request) -> object:
        written_old, written_new = written_update(request)
        old, new = parse_record(written_old), parse_record(written_new)
        if not old.shares_name_and_type(new):
            raise AgentError("an update can change neither name nor type")
        ttl = next(ttl for ttl in (new.ttl, old.ttl, DEFAULT_TTL) if ttl > 0)
        self._remove(request.target, old)
        request.midway()
        self._add(request.target, new._replace(ttl=ttl))
        self._remove_ptr(request.target, written_old)
        return self._add_ptr(request.target, written_new, ttl)

    def _serve_delete_record(self, request: Request) -> object:
        written = written_record(request)
        self._remove(request.target, parse_record(written))
        if written.get("createPtr"):
            request.midway()
        self._remove_ptr(request.target, written)
        return {"deleted": True}

    def _add(self, zone: str, record: Record) -> None:
        if record.type not in CREATABLE_TYPES:
            raise AgentError(f"records of type {record.type} are not supported")
        # The apex is passed on as an empty name, which adds nothing and reports no error.
        if record.name != "@":
            self._store(self.zone(zone).adding(record))

    def _remove(self, name: str, record: Record) -> None:
        """If no value matches, the only record of that name and type is removed in its place."""
        zone = self.zone(name)
        namesakes = [other for other in zone.records if record.shares_name_and_type(other) and other.name != "@"]
        victims = [other for other in namesakes if record.same_as(other)]
        if not victims and len(namesakes) != 1:
            raise AgentError(f"no such {record.type} record of {record.name} was found")
        self._store(zone.without((victims or namesakes)[0]))
