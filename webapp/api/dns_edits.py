from typing import Any

from marshmallow import fields

from actors.edits import dns as plans
from actors.edits.plans import Plan
from actors.edits.results import Result
from core.edits.records import MISSING
from core.errors import Invalid
from core.messages import Phrase
from db import dns
from db.paging import PageRequest
from webapp.access import requires
from webapp.api.base import Blueprint, row_id
from webapp.api.dns import RecordSchema, ZoneSchema
from webapp.api.edits import DoneSchema, EditedSchema, done, edited, made, perform, seen_version, takes_if_match
from webapp.api.schemas import Sentence

blueprint = Blueprint("dns-edits", "Changing zones and records")

BAD_ZONE_ID = Phrase("invalid_zone_id", "That is not the id of a zone.")
BAD_RECORD_ID = Phrase("invalid_record_id", "That is not the id of a record.")


class CreatedZoneSchema(ZoneSchema, EditedSchema):
    records = fields.List(fields.Nested(RecordSchema), dump_only=True)
    warning = Sentence(dump_only=True)


class EditedRecordSchema(RecordSchema, EditedSchema):
    related_records = fields.List(fields.Nested(RecordSchema), dump_only=True)


@blueprint.post("/dns/zones")
@requires("dns.manage")
@blueprint.arguments(CreatedZoneSchema)
@blueprint.response(201, CreatedZoneSchema)
def create_zone(given: dict[str, Any]) -> dict[str, Any]:
    """Create a primary zone"""
    zone = edited(dns.zone_view(), *perform(plans.create_zone, **given))
    records = dns.record_listing(zone).page(PageRequest()).items if zone.get("record_count") else None  # type: ignore[arg-type]
    return zone | {"records": records, "warning": (zone["warnings"] or [None])[-1]}


@blueprint.delete("/dns/zones/<row:zone_id>")
@requires("dns.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def delete_zone(zone_id: int) -> dict[str, Any]:
    """Delete a zone with all its records"""
    return done(*perform(plans.delete_zone, _well_formed(zone_id, BAD_ZONE_ID), seen_version()))


@blueprint.post("/dns/records")
@requires("dns.manage")
@blueprint.arguments(EditedRecordSchema)
@blueprint.response(201, EditedRecordSchema)
def create_record(given: dict[str, Any]) -> dict[str, Any]:
    """Add a record and, with createPtr, its PTR"""
    typed_id = given.pop("zone_id", "").strip()
    if not (zone_id := row_id(typed_id)):
        raise Invalid(BAD_ZONE_ID() if typed_id else MISSING(), field="zoneId")
    return _record(*perform(plans.create_record, zone_id, **given))


@blueprint.put("/dns/records/<row:record_id>")
@requires("dns.manage")
@takes_if_match
@blueprint.arguments(EditedRecordSchema)
@blueprint.response(200, EditedRecordSchema)
def update_record(given: dict[str, Any], record_id: int) -> dict[str, Any]:
    """Change a record's value, TTL or PTR. A new value gives it a new id"""
    given.pop("zone_id", None)
    performed = perform(plans.update_record, _well_formed(record_id, BAD_RECORD_ID), seen_version(), **given)
    return _record(*performed, record_id)


@blueprint.delete("/dns/records/<row:record_id>")
@requires("dns.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def delete_record(record_id: int) -> dict[str, Any]:
    """Delete a record, and any PTR back to it"""
    return done(*perform(plans.delete_record, _well_formed(record_id, BAD_RECORD_ID), seen_version()))


def _well_formed(path_id: int, malformed: Phrase) -> int:
    if not path_id:
        raise Invalid(malformed())
    return path_id


def _record(plan: Plan, result: Result | None, record_id: int | None = None) -> dict[str, Any]:
    view, steps = dns.record_view(), result.edit.steps[1:] if result else []
    related = [made(view, step.new_row_id, step) for step in steps if step.new_row_id]
    return edited(view, plan, result, record_id) | {"related_records": related or None}
