"""The snapshot as the rows of a file that have been planned so far would leave it."""

import uuid
from collections import defaultdict

from actors.edits.plans import Plan, PlannedStep, stored
from core.dhcp import Reservation
from core.dns import Record
from core.edits.changes import Change
from core.rows import Row

# A target, and a name, address or MAC in it. Changes that share none do not bear on one another.
Key = tuple[int | None, str]


class Draft:
    def __init__(self) -> None:
        self._removed: set[tuple[int | None, Row]] = set()
        self._added: dict[Key, list[Row]] = defaultdict(list)
        self._last_row: dict[Key, int] = {}
        self._made: dict[tuple[int | None, Change], int] = {}

    def around(self, server_id: uuid.UUID, target_id: int | None, change: Change) -> list[Row]:
        added = dict.fromkeys(row for key in _keys(target_id, change) for row in self._added.get(key, ()))
        return [row for row in (*stored(server_id, target_id, change), *added) if (target_id, row) not in self._removed]

    def rows_before(self, target_id: int | None, change: Change) -> set[int]:
        """The numbers of the last rows that changed what this change is about."""
        return {self._last_row[key] for key in _keys(target_id, change) if key in self._last_row}

    def row_that_makes(self, target_id: int, change: Change) -> int | None:
        """As a PTR that follows its record, or as the copy for a failover partner."""
        return self._made.get((target_id, change))

    def add(self, number: int, plan: Plan) -> list[int]:
        """Returns the rows that must be applied first."""
        steps: list[PlannedStep] = [*plan.steps, *(plan.copy.steps if plan.copy else ())]
        needs = {row for step in steps for row in self.rows_before(step.target_id, step.change)}
        for _, target_id, change, _ in steps:
            self._made[target_id, change] = number
            self._last_row.update(dict.fromkeys(_keys(target_id, change), number))
            if change.old and change.old != change.new:
                self._removed.add((target_id, change.old))
            if change.new and change.old != change.new:
                self._removed.discard((target_id, change.new))
                for key in _keys(target_id, Change(None, change.new)):
                    self._added[key].append(change.new)
        return sorted(needs)


def _keys(target_id: int | None, change: Change) -> set[Key]:
    keys = set()
    for row in (change.old, change.new):
        if isinstance(row, Record):
            keys.add((target_id, row.name.lower()))
        elif isinstance(row, Reservation):
            keys |= {(target_id, row.ip), (target_id, row.mac)}
    return keys
