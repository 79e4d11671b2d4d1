"""Lines of a file, as reservations."""

from collections.abc import Sequence

from actors.bulk.matching import Matcher
from actors.edits.dhcp import change_on_both, typed_reservation
from actors.edits.plans import Around, Plan
from core.bulk import cells
from core.dhcp import Reservation, Scope, mac_digits
from core.edits.changes import DELETE, UPDATE, Change
from core.edits.wording import spelled
from core.errors import Conflict
from core.messages import Phrase
from core.spreadsheets import Row as Line
from db import surroundings
from db.surroundings import Held, Place

OTHER_CLIENT = Phrase(
    "bulk.other_client",
    "This address is reserved for another client: {other}. To give it to this one, use the action update.",
)
_TEXTS = ("name", "description")


class ReservationMatcher(Matcher[Reservation]):
    columns = cells.RESERVATION_COLUMNS
    subject = ("ip", "mac", "name")
    kind = Reservation

    def __init__(self, lines: Sequence[tuple[Line, Place]]) -> None:
        super().__init__(lines)
        scope_ids = {place.id for _, place in lines}
        self._scopes = {held.target_id: held.row for held in surroundings.in_targets(Scope, scope_ids)}
        stored = surroundings.in_targets(Reservation, scope_ids)
        self._by_ip = {(held.target_id, held.row.ip): held for held in stored}

    def spells(self, line: Line, row: Reservation) -> bool:
        is_same = line["ip"] == row.ip and row.mac in (line["mac"], mac_digits(line["mac"][:1000]) or None)
        return is_same and not _changed_texts(line, row)

    def literally(self, line: Line) -> Reservation:
        return Reservation(line["ip"], line["mac"], line["name"], line["description"])

    def typed(self, line: Line, place: Place, old: Reservation | None) -> Reservation:
        typed = {"ip": line["ip"], "mac": line["mac"], **_changed_texts(line, old)}
        return typed_reservation(place.id, self._scopes[place.id], old, typed)

    def find(self, line: Line, place: Place, verb: str) -> Held[Reservation] | None:
        held = self._by_ip.get((place.id, line["ip"]))
        if held is None and verb == DELETE:
            # A slip must not pass for a reservation that is gone already.
            self.typed(line, place, None)
        if held is None or verb == UPDATE or self.spells(line, held.row):
            return held
        if self.typed(line, place, held.row).mac != held.row.mac:
            raise Conflict(OTHER_CLIENT(other=spelled(held.row)))
        return held

    def plan(self, place: Place, change: Change, create_ptr: bool, around: Around) -> Plan:
        return change_on_both(place, change, around)


def _changed_texts(line: Line, old: Reservation | None) -> dict[str, str]:
    """An empty cell clears a text only in an exported line, where someone has emptied it."""
    given = [name for name in _TEXTS if name in line.cells and (line["id"] or line[name].strip())]
    return {name: line[name] for name in given if not (old and cells.says(line[name], getattr(old, name)))}
