"""Writing through the Windows DNS agents.

They are never asked to keep a PTR in step: they know only /24 zones, and hide what went wrong.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from actors.sources.agent import NoSuchRoute, segment
from actors.sources.dns_agent import DnsAgent
from core.dns import Record, Zone, written_name
from core.edits.changes import CREATE, DELETE, UPDATE, Abilities, Change, actions
from core.edits.text import UNSAFE_TEXT, unsafe_character
from core.messages import Message, Phrase

NO_DYNAMIC_UPDATE = Phrase("agent_limit.dynamic_update", "A legacy agent cannot set a zone's dynamic updates.")
SLASH_IN_ZONE = Phrase("agent_limit.slash", "An agent cannot delete a zone with / in its name, so it creates none.")
GARBLED = Phrase(
    "agent_limit.garbled", "A modern agent may garble text that is not ASCII, and could then not find the record again."
)
QUOTES = Phrase("agent_limit.quotes", "A legacy agent cannot pass a double quote on to Windows.")
NO_BODIES = Phrase(
    "agent_limit.no_bodies", "This host lacks System.Web.Extensions, so its agent can delete but cannot add."
)
MISREAD = Phrase(
    "agent_limit.misread",
    "A legacy agent takes the name {name} for a record type, and would not find it again. Set it on the server.",
)

_MODERN_TYPES = ("A", "AAAA", "CNAME", "PTR", "TXT")
_ALL_TYPES = (*_MODERN_TYPES, "MX", "NS", "SRV")
_ACTIONS = actions(Record) | actions(Zone, CREATE, DELETE)
_LEGACY = Abilities(_ACTIONS, dict.fromkeys((CREATE, UPDATE, DELETE), _ALL_TYPES), sets_ttl=False)
# Its update of any other type removes the record and then fails. It passes the apex on as an empty name.
_MODERN = Abilities(_ACTIONS, {CREATE: _MODERN_TYPES, UPDATE: _MODERN_TYPES, DELETE: _ALL_TYPES}, edits_apex=False)
_EITHER = Abilities(_ACTIONS, _LEGACY.record_types)


class WritingDnsAgent(DnsAgent):
    @property
    def abilities(self) -> Abilities:
        return {True: _LEGACY, False: _MODERN, None: _EITHER}[self.legacy]

    def objection(self, name: str, change: Change) -> Message | None:
        records = [row for row in (change.old, change.new) if isinstance(row, Record)]
        # The line breaks that part a long TXT value stay inside the script's quotes.
        text = name + "".join(record.name + record.value.replace("\n", "") for record in records)
        if character := unsafe_character(text):
            return UNSAFE_TEXT(character=character)
        new = change.new
        if new and not self._parses_bodies:
            return NO_BODIES()
        if not records and "/" in name:
            return SLASH_IN_ZONE()
        if self.legacy and isinstance(new, Zone) and new.dynamic_update != "None":
            return NO_DYNAMIC_UPDATE()
        if self.legacy and new and any('"' in record.value for record in records):
            return QUOTES()
        if self.legacy and isinstance(new, Record) and new.name.partition(".")[0].upper() in (*_ALL_TYPES, "SOA"):
            return MISREAD(name=new.name)
        is_garbled = "\ufffd" in text or (isinstance(new, Record) and not new.value.isascii())
        return GARBLED() if self.legacy is False and is_garbled else None

    def apply(self, name: str, change: Change) -> None:
        match change.old, change.new:
            case None, Zone() as zone:
                # Told that a zone is reverse, a modern agent mirrors its octets. Windows can tell by the name.
                body = {"name": zone.name, "reverse": False, "dynamicUpdate": zone.dynamic_update}
                self._write("POST", "/dns/zones", body)
            case Zone(), None:
                self._write("DELETE", f"/dns/zones/{segment(name)}")
            case None, Record() as new:
                self._create(name, _written(new))
            case Record() as old, None:
                self._delete(name, _written(old))
            case Record() as old, Record() as new:
                self._update(name, _written(old), _written(new))

    def needs_read_back(self, change: Change) -> bool:
        # A modern agent spells a TXT value its own way, and writes a TTL of 0 as 3600.
        row = change.row
        return self.hides_errors or not isinstance(row, Record) or row.type == "TXT" or row.ttl == 0

    def _create(self, zone: str, record: dict[str, Any]) -> None:
        if not self._by_body(CREATE, {"zone": zone, "record": record}):
            self._write("POST", _records_path(zone), record)

    def _delete(self, zone: str, record: dict[str, Any]) -> None:
        if not self._by_body(DELETE, {"zone": zone, "record": record}):
            path = f"{_records_path(zone)}/{segment(record['type'])}/{segment(record['name'])}"
            self._write("DELETE", f"{path}?{urlencode({'value': record['value']}).replace('+', '%20')}")

    def _update(self, zone: str, old: dict[str, Any], new: dict[str, Any]) -> None:
        if not self._by_body(UPDATE, {"zone": zone, "update": {"old": old, "new": new}}):
            self._delete(zone, old)
            self._create(zone, new)

    def _by_body(self, verb: str, body: object) -> bool:
        """False if the agent has no such route, and so did nothing."""
        if self._parses_bodies:
            with suppress(NoSuchRoute):
                self._write("POST", f"/dns/records/{verb}", body)
                return True
        return False

    def _write(self, method: str, path: str, body: object = None) -> None:
        self.call(method, path, dict[str, Any], body)


def _records_path(zone: str) -> str:
    return f"/dns/zones/{segment(zone)}/records"


def _written(record: Record) -> dict[str, Any]:
    name = written_name(record.name, record.type)
    return {"name": name, "type": record.type, "value": record.value, "ttl": record.ttl}
