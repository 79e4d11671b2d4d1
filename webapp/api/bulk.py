from collections.abc import Mapping
from typing import Any

from flask import request
from marshmallow import fields, pre_dump, validate
from sqlalchemy import RowMapping

from actors.bulk import run, stored_plans
from actors.bulk.dry_run import dry_run
from core.bulk.outcomes import RESULTS, STATUSES, VERDICTS
from core.config import MEGABYTE
from core.messages import Message
from core.servers import DHCP, DNS
from core.spreadsheets import LARGEST_FILE
from db import bulk
from db.app import db, transaction
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import CSV_BODY, Blueprint
from webapp.api.changes import RowId
from webapp.api.schemas import PageQuery, Schema, Sentence, Time, page_of
from webapp.api.steps import PlannedStepSchema, described
from webapp.exports.writers import Turns

blueprint = Blueprint("bulk-changes", "Changing many records or reservations from a CSV file")

_ONLY = {"description": "Rows then need not name it, and may name no other"}


class ZoneFileQuery(Schema):
    target_id = RowId(data_key="zoneId", metadata=_ONLY)


class ScopeFileQuery(Schema):
    target_id = RowId(data_key="scopeId", metadata=_ONLY)


class BulkRowQuery(PageQuery):
    verdict = fields.String(pre_load=lambda text: text.strip().lower(), validate=validate.OneOf(VERDICTS))
    result = fields.String(pre_load=lambda text: text.strip().lower(), validate=validate.OneOf(RESULTS))


class ApplySchema(Schema):
    skip_problems = fields.Boolean(load_default=False, metadata={"description": "Apply the rows that have none"})


class BulkChangeSchema(Schema):
    id = fields.String(required=True)
    status = fields.String(required=True, validate=validate.OneOf(STATUSES))
    verdicts = fields.Dict(
        fields.String(), fields.Integer(), required=True, metadata={"description": "Rows by verdict"}
    )
    results = fields.Dict(fields.String(), fields.Integer(), required=True, metadata={"description": "Rows by result"})
    ignored_columns = fields.List(fields.String(), required=True)
    username = fields.String(data_key="user")
    created_at = Time(required=True)
    started_at = Time()
    finished_at = Time()


class BulkRowSchema(Schema):
    number = fields.Integer(data_key="row", required=True, metadata={"description": "As a spreadsheet shows it"})
    server_name = fields.String()
    target = fields.String()
    subject = fields.String()
    verdict = fields.String(required=True, validate=validate.OneOf(VERDICTS))
    result = fields.String(validate=validate.OneOf(RESULTS))
    message = Sentence()
    warnings = fields.List(Sentence())
    steps = fields.List(fields.Nested(PlannedStepSchema))
    edit_id = fields.String()

    @pre_dump
    def _explain(self, row: Mapping[str, Any], **_options: Any) -> dict[str, Any]:
        return explained(row)


def explained(row: Mapping[str, Any]) -> dict[str, Any]:
    plans = [plan for plan in (row["plan"], row["plan"] and row["plan"]["copy"]) if plan]
    steps = [step for plan in plans for step in described(plan["server_name"], stored_plans.steps_of(plan))]
    return {**row, "steps": steps or None, "warnings": row["warnings"] and [*map(Message.from_json, row["warnings"])]}


def _add_routes(role: str, file_query: type[Schema]) -> None:
    subject = role.lower()
    path, one = f"/{subject}/bulk-changes", f"/{subject}/bulk-changes/<row:bulk_id>"

    @blueprint.post(path, endpoint=f"upload_{subject}")
    @requires(f"{subject}.manage")
    @blueprint.doc(requestBody=CSV_BODY)
    @blueprint.arguments(file_query, location="query", as_kwargs=True)
    @blueprint.response(201, BulkChangeSchema)
    def upload(target_id: int | None = None) -> RowMapping:
        """Make a dry run of a CSV file. Nothing is sent"""
        # A little more, so that a file just past the limit is told what the limit is.
        request.max_content_length = LARGEST_FILE + MEGABYTE
        db.session.close()
        return bulk.get(dry_run(role, request.get_data(), target_id, caller(), Turns().give_way), [role])

    @blueprint.get(path, endpoint=f"list_{subject}")
    @requires(f"{subject}.read")
    @blueprint.arguments(PageQuery, location="query", as_kwargs=True)
    @blueprint.response(200, page_of(BulkChangeSchema))
    def list_bulk_changes(paging: PageRequest) -> Page:
        """List bulk changes, newest first"""
        return bulk.listing([role]).page(paging)

    @blueprint.get(one, endpoint=f"get_{subject}")
    @requires(f"{subject}.read")
    @blueprint.response(200, BulkChangeSchema)
    def get_bulk_change(bulk_id: int) -> RowMapping:
        """How a bulk change stands"""
        return bulk.get(bulk_id, [role])

    @blueprint.get(f"{one}/rows", endpoint=f"rows_{subject}")
    @requires(f"{subject}.read")
    @blueprint.arguments(BulkRowQuery, location="query", as_kwargs=True)
    @blueprint.response(200, page_of(BulkRowSchema))
    def list_rows(bulk_id: int, paging: PageRequest, **filters: str) -> Page:
        """The verdict and result of each row, with those that need a look first"""
        return bulk.row_listing(bulk.get(bulk_id, [role])["id"], **filters).page(paging)

    @blueprint.post(f"{one}/apply", endpoint=f"apply_{subject}")
    @requires(f"{subject}.manage")
    @blueprint.arguments(ApplySchema, as_kwargs=True)
    @blueprint.response(202, BulkChangeSchema)
    def apply(bulk_id: int, skip_problems: bool) -> RowMapping:
        """Start to apply exactly what the dry run showed"""
        with transaction():
            run.apply(bulk_id, role, caller(), skip_problems=skip_problems)
        return bulk.get(bulk_id, [role])

    @blueprint.post(f"{one}/cancel", endpoint=f"cancel_{subject}")
    @requires(f"{subject}.manage")
    @blueprint.response(200, BulkChangeSchema)
    def cancel(bulk_id: int) -> RowMapping:
        """Send no more rows. What has been applied stays"""
        with transaction():
            run.cancel(bulk_id, role, caller())
        return bulk.get(bulk_id, [role])


_add_routes(DNS, ZoneFileQuery)
_add_routes(DHCP, ScopeFileQuery)
