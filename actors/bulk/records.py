"""Lines of a file, as records."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property

from actors.bulk.matching import OTHER_ROW, Matcher
from actors.edits.dns import change_record
from actors.edits.plans import Around, Plan
from core.bulk import cells
from core.dns import Record
from core.edits import records
from core.edits.changes import DELETE, UPDATE, Change
from core.edits.wording import spelled
from core.errors import Conflict, Invalid, Refusal
from core.messages import Phrase
from core.spreadsheets import Row as Line
from db import dns, surroundings
from db.surroundings import Held, Place

WHICH_ONE = Phrase(
    "bulk.which_record", "This name has {count} {type} records. Export the zone and change the row of the one you mean."
)


class RecordMatcher(Matcher[Record]):
    columns = cells.RECORD_COLUMNS
    subject = ("name", "type", "value")
    kind = Record

    def __init__(self, lines: Sequence[tuple[Line, Place]]) -> None:
        super().__init__(lines)
        self._named: dict[tuple[int, str, str], list[Held[Record]]] = defaultdict(list)
        self._by_identity: dict[tuple[int, Hashable], Held[Record]] = {}
        names: set[tuple[int, str]] = set()
        for line, place in lines:
            if line["action"] or cells.whole_number(line["id"]) not in self.by_id:
                names.update((place.id, name) for name in _names(line, place))
        for held in surroundings.all_named(names):
            self._named[held.target_id, held.row.name.lower(), held.row.type].append(held)
            self._by_identity[held.target_id, held.row.identity()] = held

    def spells(self, line: Line, row: Record) -> bool:
        is_same = cells.says(line["name"], row.name) and cells.says(line["value"], row.value)
        return is_same and line["type"] == row.type and (not line["ttl"] or cells.ttl(line) == row.ttl)

    def literally(self, line: Line) -> Record:
        return Record(line["name"], line["type"], line["value"], cells.ttl(line))

    def typed(self, line: Line, place: Place, old: Record | None) -> Record:
        if old is None:
            return records.new_record(place.name, line["name"], line["type"], line["value"], cells.ttl(line))
        is_named = cells.says(line["name"], old.name) or old.name.lower() in map(str.lower, _names(line, place))
        if not is_named or line["type"].upper() != old.type.upper():
            raise Invalid(OTHER_ROW(other=spelled(old)))
        value = None if cells.says(line["value"], old.value) else line["value"]
        return records.changed_record(place.name, old, value=value, ttl=cells.ttl(line))

    def find(self, line: Line, place: Place, verb: str) -> Held[Record] | None:
        kind, value = line["type"].upper(), line["value"]
        for name in _names(line, place):
            if not (named := self._named.get((place.id, name.lower(), kind))):
                continue
            for spelling in (value, value.replace("\r\n", "\n").strip()):
                if held := self._by_identity.get((place.id, Record(name, kind, spelling, 0).identity())):
                    return held
            meant = records.changed_record(place.name, named[0].row, value=value)
            if (held := self._by_identity.get((place.id, meant.identity()))) or verb != UPDATE:
                return held
            if len(named) > 1:
                raise Conflict(WHICH_ONE(count=len(named), type=kind))
            return named[0]
        if verb == DELETE:
            # A slip must not pass for a record that is gone already.
            self.typed(line, place, None)
        return None

    def plan(self, place: Place, change: Change, create_ptr: bool, around: Around) -> Plan:
        return change_record(place, change, create_ptr or None, around)

    def wants_ptr(self, line: Line, kept: Held[Record] | None) -> bool:
        """A no removes none: it may only be an export from before the PTR was made."""
        return bool(line.boolean("createPtr")) and (kept is None or kept.id in self._lacking_ptr)

    @cached_property
    def _lacking_ptr(self) -> set[int]:
        return dns.lacking_ptr({*self.by_id, *(held.id for held in self._by_identity.values())})


def _names(line: Line, place: Place) -> list[str]:
    """As it stands, since a server may hold a name that nobody could type, and as a form would take it."""
    names = [line["name"], line["name"].strip()]
    with suppress(Refusal):
        names.append(records.typed_name(place.name, names[1], line["type"].upper()))
    return list(dict.fromkeys(names))
