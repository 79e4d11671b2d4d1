from datetime import UTC
from typing import Any

from marshmallow import fields

from db import audit
from db.app import to_json
from db.paging import Page, PageRequest
from webapp.access import requires
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, Schema, Text, Time, page_of

blueprint = Blueprint("audit", "Who did what")


class AuditEntrySchema(Schema):
    id = fields.String()
    ts = Time()
    user = fields.String()
    action = fields.String()
    target = fields.String()
    module = fields.String()
    result = fields.String()
    ip_address = fields.String()
    detail = fields.Function(
        lambda entry: to_json(entry["detail"]), metadata={"type": "string", "description": "A JSON object, as text"}
    )


class AuditQuery(PageQuery):
    user = Text()
    module = Text()
    action = Text()
    result = Text()
    since = fields.AwareDateTime(default_timezone=UTC)
    until = fields.AwareDateTime(default_timezone=UTC)


@blueprint.get("/audit")
@requires("audit.read")
@blueprint.arguments(AuditQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(AuditEntrySchema))
def list_entries(paging: PageRequest, **filters: Any) -> Page:
    """Search the audit log, newest first"""
    return audit.listing(**filters).page(paging)
