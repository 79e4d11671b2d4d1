"""Plans for zones and records. Each reads the snapshot in the caller's transaction, and writes nothing."""

import uuid
from dataclasses import replace
from typing import Any

from actors.edits.plans import Around, Plan, PlannedStep, as_seen, plan_change, server_for_new_target, stored
from core.dns import Record, Zone, addresses, full_name
from core.edits import records
from core.edits.changes import Change
from core.edits.effects import alike
from core.errors import Conflict, Invalid
from core.messages import Phrase
from core.rows import Row
from core.server_options import is_excluded
from core.servers import DNS
from db import servers, surroundings
from db.dns import ZONE_NOT_FOUND
from db.surroundings import Place

RECORD_NOT_FOUND = Phrase("record_not_found", "There is no such record.")
UNKNOWN_ZONE = Phrase("dns_record_conflict.zone", "There is no such zone.")
LEFT_OUT = Phrase(
    "invalid_zone.left_out", "This server's settings leave that zone out, so Netledger could not show it."
)
NO_REVERSE_ZONE = Phrase(
    "edit.no_reverse_zone", "There is no reverse zone for this address, so no PTR record was made."
)


def create_zone(server_id: uuid.UUID | None = None, **typed: Any) -> Plan:
    zone = records.new_zone(**typed)
    server = server_for_new_target(server_id, DNS, records.ZONE_TEXT)
    if is_excluded(zone.name, server.excluded_zones):
        raise Invalid(LEFT_OUT(), field="name")
    return plan_change(server, zone.name, None, Change(None, zone))


def delete_zone(zone_id: int, version: str | None) -> Plan:
    server, place, zone = as_seen(Zone, zone_id, version, ZONE_NOT_FOUND)
    return plan_change(server, place.name, place.id, Change(zone, None))


def create_record(zone_id: int, create_ptr: bool = False, **typed: Any) -> Plan:
    if not (zone := surroundings.place(zone_id)) or not surroundings.in_target(Zone, zone_id):
        raise Conflict(UNKNOWN_ZONE(), field="zoneId")
    return change_record(zone, Change(None, records.new_record(zone.name, **typed)), create_ptr)


def update_record(record_id: int, version: str | None, create_ptr: bool | None = None, **typed: Any) -> Plan:
    _, zone, old = as_seen(Record, record_id, version, RECORD_NOT_FOUND)
    return change_record(zone, Change(old, records.changed_record(zone.name, old, **typed)), create_ptr)


def delete_record(record_id: int, version: str | None) -> Plan:
    _, zone, old = as_seen(Record, record_id, version, RECORD_NOT_FOUND)
    return change_record(zone, Change(old, None))


def change_record(zone: Place, change: Change, create_ptr: bool | None = None, around: Around = stored) -> Plan:
    """With the changes of PTR records that follow from it. With `create_ptr` None, an address keeps its PTR."""
    plan = plan_change(servers.get(zone.server_id), zone.name, zone.id, change, around)
    old_zone, old_ptr = ptr_of(zone, change.old)
    held = _held_ptr(old_zone, old_ptr, around) if old_zone and old_ptr else None
    is_wanted = held is not None if create_ptr is None else create_ptr
    new_zone, new_ptr = ptr_of(zone, change.new if is_wanted else None)
    if held and new_ptr and new_zone == old_zone and alike(held, new_ptr):
        return plan
    # The new one comes first, so that a failure never leaves the host with none.
    steps = [PlannedStep(new_zone.name, new_zone.id, Change(None, new_ptr), True)] if new_zone else []
    steps += [PlannedStep(old_zone.name, old_zone.id, Change(held, None), True)] if old_zone and held else []
    lacks_zone = is_wanted and _is_address(change.new) and not new_zone
    return replace(plan, steps=(*plan.steps, *steps), warnings=(NO_REVERSE_ZONE(),) if lacks_zone else ())


def _is_address(row: object) -> bool:
    return isinstance(row, Record) and addresses("", [row]) != [None] and row.type != "PTR"


def ptr_of(zone: Place, record: object) -> tuple[Place, Record] | tuple[None, None]:
    """The PTR that would point back to a record, and its zone."""
    if not isinstance(record, Record) or not _is_address(record):
        return None, None
    if not (reverse := surroundings.reverse_zone(zone.server_id, record.value)):
        return None, None
    name = records.ptr_name(reverse.name, record.value)
    return reverse, Record(name, "PTR", full_name(zone.name, record.name), record.ttl)


def _held_ptr(zone: Place, ptr: Record, around: Around) -> Row | None:
    return next((row for row in around(zone.server_id, zone.id, Change(None, ptr)) if alike(row, ptr)), None)
