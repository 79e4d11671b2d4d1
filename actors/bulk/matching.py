"""Which stored row a line of a file means, and what it asks of it. All are looked up beforehand, in a few queries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar, Generic, NamedTuple, TypeVar

from actors.edits.plans import Around, Plan
from core.bulk import cells
from core.edits.changes import CREATE, DELETE, UPDATE, Change
from core.edits.effects import alike
from core.edits.wording import spelled
from core.errors import Conflict, Invalid, Refusal
from core.messages import Message, Phrase
from core.rows import Row
from core.spreadsheets import Column
from core.spreadsheets import Row as Line
from db import surroundings
from db.surroundings import Held, Place

R = TypeVar("R", bound=Row)

OUTDATED = Phrase(
    "bulk.outdated",
    "It has changed or gone since the export, and is left alone. To bring these values back, empty id and version.",
)
CHANGED_SINCE = Phrase("bulk.changed_since", "It has changed since the export. It is now: {present}")
GONE_SINCE = Phrase(
    "bulk.gone_since", "It was deleted or given another value since the export. To add this row, empty id and version."
)
OTHER_ROW = Phrase("bulk.other_row", "This id belongs to {other}. For another row, empty id and version.")
NONE_TO_DELETE = Phrase("bulk.none_to_delete", "There is no such row, so there is nothing to delete.")
NONE_TO_UPDATE = Phrase("bulk.none_to_update", "There is no such row to update.")


class Wish(NamedTuple):
    """`change` is None if the line is about no stored row and asks for none."""

    change: Change | None
    note: Message | None = None
    create_ptr: bool = False

    @property
    def asks_for_something(self) -> bool:
        return self.change is not None and (self.change.old != self.change.new or self.create_ptr)


class Matcher(ABC, Generic[R]):
    columns: ClassVar[Sequence[Column]]
    subject: ClassVar[Sequence[str]]
    kind: type[R]

    def __init__(self, lines: Sequence[tuple[Line, Place]]) -> None:
        ids = {cells.whole_number(line["id"]) or 0 for line, _ in lines}
        self.by_id = {held.id: held for held in surroundings.by_ids(self.kind, ids)}

    @abstractmethod
    def spells(self, line: Line, row: R) -> bool:
        """Whether its cells are the row's own values, however odd those are."""

    @abstractmethod
    def literally(self, line: Line) -> R:
        """The row that an export would have written this line from."""

    @abstractmethod
    def typed(self, line: Line, place: Place, old: R | None) -> R:
        """The line as a new row, or as the next version of `old`."""

    @abstractmethod
    def find(self, line: Line, place: Place, verb: str) -> Held[R] | None:
        """The stored row that a line means without an id."""

    @abstractmethod
    def plan(self, place: Place, change: Change, create_ptr: bool, around: Around) -> Plan: ...

    def wants_ptr(self, line: Line, kept: Held[R] | None) -> bool:
        """`kept` is the stored row, if the line leaves that as it is."""
        return False

    def wish(self, line: Line, place: Place) -> Wish:
        verb, row_id = cells.action(line), cells.row_id(line)
        if row_id is None or verb == CREATE:
            return self._wish_for(line, place, verb, self.find(line, place, verb))
        held = self.by_id.get(row_id)
        if held and held.target_id != place.id:
            raise Invalid(OTHER_ROW(other=spelled(held.row)))
        if held and (line["version"].lower() in ("", held.version) or self._agrees(line, place, held.row)):
            return self._wish_for(line, place, verb, held)
        return self._wish_of_outdated(line, place, verb, held)

    def _wish_for(self, line: Line, place: Place, verb: str, held: Held[R] | None) -> Wish:
        if held is None and verb == DELETE:
            return Wish(None, NONE_TO_DELETE())
        if held is None and verb == UPDATE:
            raise Conflict(NONE_TO_UPDATE())
        if held is None or (verb == CREATE and not self._agrees(line, place, held.row)):
            return Wish(Change(None, self.typed(line, place, None)), None, self.wants_ptr(line, None))
        new = held.row if self.spells(line, held.row) else self.typed(line, place, held.row)
        if verb != DELETE:
            return Wish(Change(held.row, new), None, self.wants_ptr(line, held if new == held.row else None))
        if not alike(new, held.row):
            raise Conflict(OTHER_ROW(other=spelled(held.row)))
        return Wish(Change(held.row, None))

    def _wish_of_outdated(self, line: Line, place: Place, verb: str, held: Held[R] | None) -> Wish:
        """An old export must not take back what others have done since."""
        present = held
        with suppress(Refusal):
            present = held or self.find(line, place, "")
        if verb == DELETE and not present:
            return Wish(None, NONE_TO_DELETE())
        if verb != DELETE and present and self._agrees(line, place, present.row):
            return Wish(Change(present.row, present.row))
        if verb != DELETE and cells.is_as_exported(line, self.literally(line)):
            return Wish(None, OUTDATED())
        raise Conflict(CHANGED_SINCE(present=spelled(present.row)) if present else GONE_SINCE())

    def _agrees(self, line: Line, place: Place, row: R) -> bool:
        with suppress(Refusal):
            return self.spells(line, row) or self.typed(line, place, row) == row
        return False
