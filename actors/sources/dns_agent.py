"""Reading from the Windows DNS agents."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec

from actors.sources.agent import Agent, AgentError, NoSuchRoute, segment
from core.dns import Record, Zone, canonical_name
from core.rows import Content

_HIDDEN_ZONES = frozenset({"trustanchors", "0.in-addr.arpa", "127.in-addr.arpa", "255.in-addr.arpa"})
_AGING = re.compile(r"\[Aging:\d+\]")
_SHIFTED = re.compile(r"(?:\[Aging:\d+\] )?(\d{1,10}) (A|AAAA|CNAME|MX|NS|PTR|SRV|TXT) (.+)", re.DOTALL)


class _Zone(msgspec.Struct, rename="camel"):
    name: Annotated[str, msgspec.Meta(min_length=1)]
    type: str = "Primary"
    reverse: bool = False
    dynamic_update: str = "None"
    server_id: str = ""


class DnsAgent(Agent):
    _takes_bodies = True
    _parses_bodies = True

    @property
    def bears_hanging_up(self) -> bool:
        return not self.hides_errors

    def most_calls(self, wanted: int, *, whole_server: bool) -> int:
        # A legacy agent serves one request at a time, and can crash when a waiting client hangs up.
        return 1 if self.hides_errors else wanted

    def probe(self) -> None:
        self.list_targets()

    def list_targets(self) -> Sequence[Zone]:
        zones = self.call("GET", "/dns/zones", list[_Zone])
        if self.legacy is None and zones:
            self.legacy = zones[0].server_id == "legacy-local"
        return [
            Zone(zone.name, zone.type, zone.reverse, zone.dynamic_update)
            for zone in zones
            if canonical_name(zone.name) not in _HIDDEN_ZONES
        ]

    def read(self, name: str) -> Content:
        records = self._query(name)
        return Content({Record: list(_mended(records)) if self.legacy else records})

    def _query(self, zone: str) -> list[Record]:
        if self._takes_bodies:
            try:
                return self.call("POST", "/dns/records/query", list[Record], {"zone": zone})
            except NoSuchRoute:
                self._takes_bodies = False
            except AgentError as error:
                said = error.said.lower()
                if "system.web.extensions" not in said or "json request body parsing" not in said:
                    raise
                self._takes_bodies = self._parses_bodies = False
        return self.call("GET", f"/dns/zones/{segment(zone)}/records", list[Record])


def _mended(records: Sequence[Record]) -> Iterator[Record]:
    """Undo two ways in which a legacy agent misreads `dnscmd`, whose lines leave out a name that repeats."""
    previous = "@"
    for record in records:
        if _AGING.match(record.name):
            # The timestamp that opens such a line was taken for its name.
            record = msgspec.structs.replace(record, name=previous)
        if record.name == previous and record.type != "TXT" and (line := _SHIFTED.fullmatch(record.value)):
            # A host named `mx` or `ns` was taken for a type, and the rest of its line for a value.
            _, dot, parent = previous.partition(".")
            record = Record(record.type.lower() + dot + parent, line[2], line[3], int(line[1]))
        previous = record.name
        yield record
