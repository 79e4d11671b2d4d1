import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from marshmallow import fields, pre_dump, validate
from sqlalchemy import RowMapping

from core.findings import DISMISSED, KINDS, OPEN, describe, visible_kinds
from core.server_options import clean_network
from db.app import transaction
from db.findings import lists, passes
from db.paging import Page, PageRequest
from webapp.access import ANY_USER, caller, current_user, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema, Sentence, ServerPageQuery, Text, Time, page_of

blueprint = Blueprint("findings", "What is wrong in the snapshot")

DISMISSING = "notifications.manage"


def my_kinds() -> list[str]:
    return visible_kinds(current_user().permissions)


def worded(finding: Mapping[Any, Any]) -> dict[str, Any]:
    """A row of the findings' view, with its messages and with times in its evidence."""
    evidence = [
        clue | {"read_at": clue["read_at"] and datetime.fromisoformat(clue["read_at"])} for clue in finding["evidence"]
    ]
    message = describe(*(finding[name] for name in ("kind", "subject", "address", "other")))
    return {**finding, "title": KINDS[finding["kind"]].title(), "message": message, "evidence": evidence}


class ClueSchema(Schema):
    about = fields.String(
        metadata={"description": "record, lease, reservation, exclusion, scope, gateway, usage or host"}
    )
    detail = fields.String()
    present = fields.Boolean(metadata={"description": "False where the evidence is that the zone or scope lacks this"})
    target_id = fields.String(metadata={"description": "The zone's or scope's id. A host has none"})
    target = fields.String()
    server_id = fields.String()
    server_name = fields.String()
    read_at = Time()


class FindingSchema(Schema):
    id = fields.UUID(metadata={"description": "The same whenever the same thing is wrong"})
    kind = fields.String(validate=validate.OneOf(KINDS))
    title = Sentence()
    message = Sentence()
    network = fields.String()
    subject = fields.String()
    address = fields.String()
    first_seen_at = Time()
    last_seen_at = Time()
    stale = fields.Boolean(metadata={"description": "Part of the evidence has since failed, gone stale or been paused"})
    dismissed_at = Time()
    dismissed_by = fields.String()
    evidence = fields.List(fields.Nested(ClueSchema))

    @pre_dump
    def _word(self, finding: RowMapping, **_options: Any) -> dict[str, Any]:
        return worded(finding)


def _tidy(text: str) -> str:
    return text.strip().lower()


class FindingQuery(ServerPageQuery):
    state = fields.String(load_default=OPEN, pre_load=_tidy, validate=validate.OneOf([OPEN, DISMISSED, "all"]))
    kind = fields.String(pre_load=_tidy, validate=validate.OneOf(KINDS))
    network = Text(post_load=lambda name: name.strip() and clean_network(name))


class KindCountSchema(Schema):
    kind = fields.String(required=True)
    open = fields.Integer(required=True)
    dismissed = fields.Integer(required=True)


class FindingSummarySchema(Schema):
    kinds = fields.List(fields.Nested(KindCountSchema), required=True)
    checked_at = Time(allow_none=True)
    current = fields.Boolean(required=True, metadata={"description": "False until the latest reads have been checked"})


@blueprint.get("/findings")
@requires(ANY_USER)
@blueprint.arguments(FindingQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(FindingSchema))
def list_findings(paging: PageRequest, **filters: Any) -> Page:
    """List the findings whose evidence the caller may read, newest first"""
    return lists.listing(my_kinds(), **filters).page(paging)


@blueprint.get("/findings/summary")
@requires(ANY_USER)
@blueprint.response(200, FindingSummarySchema)
def summarise_findings() -> dict[str, Any]:
    """How many there are of each kind, and whether they are up to date"""
    last = passes.last_pass()
    kinds = [{"kind": kind, **count._asdict()} for kind, count in sorted(lists.counts(my_kinds()).items())]
    return {"kinds": kinds, "checked_at": last and last.checked_at, "current": passes.is_current()}


@blueprint.get("/findings/<uid:finding_id>")
@requires(ANY_USER)
@blueprint.response(200, FindingSchema)
def get_finding(finding_id: uuid.UUID) -> RowMapping:
    """One finding"""
    return lists.get(my_kinds(), finding_id)


@blueprint.post("/findings/<uid:finding_id>/dismiss")
@requires(DISMISSING)
@blueprint.response(200, FindingSchema)
def dismiss_finding(finding_id: uuid.UUID) -> RowMapping:
    """Hide it from all users, for as long as it lasts"""
    with transaction():
        return lists.set_dismissed(my_kinds(), finding_id, caller(), dismissed=True)


@blueprint.post("/findings/<uid:finding_id>/restore")
@requires(DISMISSING)
@blueprint.response(200, FindingSchema)
def restore_finding(finding_id: uuid.UUID) -> RowMapping:
    """Show a dismissed finding again"""
    with transaction():
        return lists.set_dismissed(my_kinds(), finding_id, caller(), dismissed=False)
