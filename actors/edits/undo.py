"""Plans the opposite of an entry of the change feed. It reads the snapshot in the caller's transaction."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

import xxhash
from sqlalchemy import RowMapping

from actors.edits import dhcp, dns
from actors.edits.caveats import dynamic_caveats, ttl_caveats
from actors.edits.plans import Plan, PlannedStep
from core.dhcp import Reservation
from core.dns import Record
from core.edits import conflicts
from core.edits.changes import CREATE, DELETE, Change
from core.edits.effects import alike, in_its_place
from core.edits.wording import label, spelled
from core.errors import Conflict, Invalid
from core.messages import Message, Phrase
from db import surroundings, tasks
from db.ledger import changes
from db.surroundings import Place

NOT_UNDOABLE = Phrase("not_undoable", "Only a change of a record or a reservation can be undone.")
PLACE_GONE = Phrase("stale_value.place", "Its zone or scope is gone, or its server was deleted.")
NOT_AS_PREVIEWED = Phrase("stale_value.preview", "Undoing it would now do something else. Look at the preview again.")
OTHERS_STAY = Phrase(
    "undo.others_stay", "The same read showed other changes of {name}. They stay, unless you undo them too."
)
PTR_TAKEN = Phrase("undo.ptr_taken", "Its PTR record does not come back, since the address now has another: {other}")
LEASE_STAYS = Phrase("undo.lease", "Leases are not brought back. A client keeps its address until it next renews.")


def undo(change_id: int, permissions: Collection[str], previewed: str | None = None) -> Plan:
    """Its warnings say what cannot come back. `previewed` is the `version_of` the plan that the user saw."""
    entry = changes.get(change_id, permissions)
    before, after = changes.rows_of(entry)
    if not isinstance(before or after, Record | Reservation):
        raise Invalid(NOT_UNDOABLE())
    if not (place := surroundings.place(entry["target_id"])):
        raise Conflict(PLACE_GONE())
    opposite = Change(after, before)
    planner = _of_record if isinstance(opposite.row, Record) else _of_reservation
    plan = replace(planner(entry, place, opposite), undoes=change_id)
    if previewed not in (None, version_of(plan)):
        raise Conflict(NOT_AS_PREVIEWED())
    return plan


def version_of(plan: Plan) -> str:
    return xxhash.xxh3_64_hexdigest(repr([plan.steps, plan.copy and plan.copy.steps]).encode())


def _of_reservation(entry: RowMapping, scope: Place, opposite: Change) -> Plan:
    """The feed shows a move to another address as a removal and an addition. Either undoes the move."""
    assert isinstance(opposite.row, Reservation)
    for before, after in changes.of_same_read(entry):
        other = before or after
        if isinstance(other, Reservation) and other.mac == opposite.row.mac:
            if opposite.verb == CREATE and not before:
                opposite = Change(after, opposite.new)
            elif opposite.verb == DELETE and not after:
                opposite = Change(opposite.old, before)
    plan = dhcp.change_on_both(scope, opposite)
    keeps_client = opposite.old and opposite.new and alike(opposite.old, opposite.new)
    return replace(plan, warnings=(*plan.warnings, *([] if keeps_client else [LEASE_STAYS()])))


def _of_record(entry: RowMapping, zone: Place, opposite: Change) -> Plan:
    # The last moment at which things were surely as before.
    earlier: datetime = entry["previous_read_at"] or entry["read_at"]
    lost_ptr, notes = _lost_ptr(zone, opposite, earlier)
    plan = dns.change_record(zone, opposite, lost_ptr or None)
    if notes:
        plan = replace(plan, steps=tuple(step for step in plan.steps if not (step.side_effect and step.change.new)))
    if opposite.verb == CREATE:
        _require_no_successor(zone, opposite, entry["read_at"])
    if changes.of_same_read(entry):
        notes.append(OTHERS_STAY(name=label(opposite.row)))
    steps = tuple(step for step in plan.steps if not (step.side_effect and _is_needless(step, earlier)))
    return replace(plan, steps=steps, warnings=(*plan.warnings, *dynamic_caveats(plan), *ttl_caveats(plan), *notes))


def _require_no_successor(zone: Place, opposite: Change, removed_at: datetime) -> None:
    """A value that the name also had before, and got back, is none."""
    newer = [held.row for held in surroundings.named(zone.id, label(opposite.row)) if held.since > removed_at]
    successors = [row for row in newer if not surroundings.last_held(zone.id, row, removed_at)]
    conflicts.require_no_successor(opposite.row, successors)


def _lost_ptr(zone: Place, opposite: Change, earlier: datetime) -> tuple[bool, list[Message]]:
    """Whether the record that comes back had a PTR until then, which should come back too, or why it cannot."""
    reverse, ptr = dns.ptr_of(zone, opposite.new)
    if not reverse or not ptr:
        return False, []
    until = surroundings.last_held(reverse.id, ptr, tasks.clock())
    present = in_its_place(ptr, [held.row for held in surroundings.named(reverse.id, ptr.name)])
    if not until or until <= earlier or any(alike(row, ptr) for row in present):
        return False, []
    return not present, [PTR_TAKEN(other=spelled(row)) for row in present[:1]]


def _is_needless(step: PlannedStep, earlier: datetime) -> bool:
    """A PTR that is there need not be added, and one that is older than the change must not go with it."""
    assert step.target_id
    held = [
        each for each in surroundings.named(step.target_id, label(step.change.row)) if alike(each.row, step.change.row)
    ]
    return any(step.change.verb == CREATE or each.since <= earlier for each in held)
