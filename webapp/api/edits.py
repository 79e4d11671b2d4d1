"""What the routes that change DNS and DHCP share, and the routes that tell of edits."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from flask import request
from marshmallow import fields, validate
from sqlalchemy import Select

from actors.edits.plans import Plan, abilities_of
from actors.edits.results import NOT_FOUND, Result, result_of, wait
from actors.edits.submit import submit
from core.edits.effects import Effect
from core.edits.wording import api_fields
from core.errors import NotFound
from core.servers import DHCP, DNS
from db import audit, servers, settings
from db.app import db, transaction
from db.models import edits
from db.models.edits import Step
from webapp.access import caller, requires
from webapp.api.base import Blueprint, View
from webapp.api.schemas import OkSchema, Schema, Sentence, Time

blueprint = Blueprint("edits", "What became of changes to DNS and DHCP, and which ones a server takes")

_STATUSES = [edits.QUEUED, edits.RUNNING, edits.APPLIED, edits.REFUSED, edits.FAILED, edits.UNKNOWN]


class PartnerSchema(Schema):
    edit_id = fields.String()
    server_id = fields.UUID()
    server_name = fields.String()
    status = fields.String(validate=validate.OneOf(_STATUSES))
    message = Sentence()


class EditedSchema(Schema):
    """What the answer to every edit may add."""

    edit_id = fields.String(dump_only=True, metadata={"description": "Left out if there was nothing to change"})
    warnings = fields.List(Sentence(), dump_only=True)
    partner = fields.Nested(PartnerSchema, dump_only=True)


class DoneSchema(OkSchema, EditedSchema):
    pass


class StepSchema(Schema):
    target = fields.String()
    old = fields.Dict()
    new = fields.Dict()
    effect = fields.String(validate=validate.OneOf([effect.value for effect in Effect]))


class EditSchema(PartnerSchema):
    action = fields.String()
    user = fields.String()
    created_at = Time()
    finished_at = Time()
    steps = fields.List(fields.Nested(StepSchema))
    warnings = fields.List(Sentence())
    partner = fields.Nested(PartnerSchema)


class AbilitiesSchema(Schema):
    actions = fields.List(fields.String(), metadata={"description": "Such as records.update. Empty if read-only"})
    record_types = fields.Dict(fields.String(), fields.List(fields.String()), metadata={"description": "By verb"})
    sets_ttl = fields.Boolean()
    edits_apex = fields.Boolean()


def takes_if_match(view: View) -> View:
    description = "The `version` that the user saw. If the row has another by now, the answer is 409 `stale_value`"
    header = {"name": "If-Match", "in": "header", "schema": {"type": "string"}, "description": description}
    return blueprint.doc(parameters=[header])(view)


def seen_version() -> str | None:
    """With or without the quotes of an entity tag."""
    version = request.headers.get("If-Match", "").strip().removeprefix("W/").strip('"').lower()
    return None if version in ("", "*") else version


def perform(planner: Callable[..., Plan], *arguments: Any, **typed: Any) -> tuple[Plan, Result | None]:
    """Plan an edit, submit it and wait for it. There is no result if there was nothing to change."""
    with transaction():
        plan = planner(*arguments, **typed)
        if plan.changes_nothing:
            return plan, None
        edit_id, seconds = submit(plan, caller()), settings.load().agent_operation_timeout_seconds
    # From here on the worker writes the entry, however the edit ends.
    audit.note_recorded()
    result = wait(edit_id, seconds)
    result.require_applied()
    return plan, result


def remarks(plan: Plan, result: Result | None) -> dict[str, Any]:
    """The fields of `EditedSchema`."""
    if result is None:
        return {"warnings": plan.warnings or None}
    partner = result.partner and _standing(result.partner)
    return {"edit_id": result.edit.id, "warnings": result.warnings or None, "partner": partner}


def done(plan: Plan, result: Result | None) -> dict[str, Any]:
    return {"status": "ok", **remarks(plan, result)}


def made(view: Select[Any], row_id: int | None, step: Step | None) -> Mapping[Any, Any]:
    """A row as its list shows it or, if it has gone again already, as it was sent."""
    found = db.session.execute(view.where(view.selected_columns.id == row_id)).mappings().first()
    sent = step and step.change.new
    return found or ({"id": row_id, **msgspec.structs.asdict(sent)} if sent else {})


def edited(view: Select[Any], plan: Plan, result: Result | None, row_id: int | None = None) -> dict[str, Any]:
    """The answer to a create or update. `row_id` is the row that was to be updated."""
    step = result.edit.steps[0] if result else None
    if step and step.new_row_id:
        row_id = step.target_id if step.kind in ("zones", "scopes") else step.new_row_id
    return {**made(view, row_id, step), **remarks(plan, result)}


@blueprint.get("/dns/edits/<row:edit_id>")
@requires("dns.read")
@blueprint.response(200, EditSchema)
def get_dns_edit(edit_id: int) -> dict[str, Any]:
    """What became of a DNS edit"""
    return _account(edit_id, DNS)


@blueprint.get("/dhcp/edits/<row:edit_id>")
@requires("dhcp.read")
@blueprint.response(200, EditSchema)
def get_dhcp_edit(edit_id: int) -> dict[str, Any]:
    """What became of a DHCP edit"""
    return _account(edit_id, DHCP)


@blueprint.get("/servers/<uid:server_id>/capabilities")
@requires("servers.read")
@blueprint.response(200, AbilitiesSchema)
def get_capabilities(server_id: uuid.UUID) -> dict[str, Any]:
    """The edits that a server takes"""
    abilities = abilities_of(servers.get(server_id))
    return vars(abilities) | {"actions": sorted(abilities.actions)}


def _standing(result: Result) -> dict[str, Any]:
    server = {"server_id": result.server.id, "server_name": result.server.name}
    return {"edit_id": result.edit.id, **server, "status": result.edit.status, "message": result.trouble}


def _account(edit_id: int, role: str) -> dict[str, Any]:
    result = result_of(edit_id)
    if result.server.role != role:
        raise NotFound(NOT_FOUND())
    edit = result.edit
    steps = [
        {"target": step.target, "effect": step.effect}
        | {side: api_fields(row) for side, row in vars(step.change).items() if row}
        for step in edit.steps
    ]
    return _standing(result) | {
        "action": edit.action,
        "user": edit.username,
        "created_at": edit.created_at,
        "finished_at": edit.finished_at,
        "steps": steps,
        "warnings": result.warnings,
        "partner": result.partner and _standing(result.partner),
    }
