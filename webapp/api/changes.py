import re
from collections.abc import Mapping
from datetime import time
from typing import Any, ClassVar

from marshmallow import fields, validate
from sqlalchemy import RowMapping

from core.ledger.changes import ACTIONS
from db.ledger import changes
from db.paging import Page, PageRequest
from webapp.access import ANY_USER, current_user, requires
from webapp.api.base import Blueprint, row_id
from webapp.api.ledger import TYPED_TIME, TimesQuery
from webapp.api.schemas import Schema, ServerPageQuery, Text, Time, page_of

blueprint = Blueprint("changes", "What changed. Each caller gets the kinds that it may read")


class RowId(fields.String):
    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **options: Any) -> Any:
        return row_id(super()._deserialize(value, attr, data, **options).strip())


class Values(fields.Dict):
    def _serialize(self, value: Any, attr: str | None, obj: Any, **options: Any) -> Any:
        return value and {re.sub("_(.)", lambda gap: gap[1].upper(), name): each for name, each in value.items()}


class ChangeQuery(TimesQuery, ServerPageQuery):
    times: ClassVar = {"since": time.min, "until": time.max}

    zone_id = RowId()
    scope_id = RowId()
    kind = fields.String(
        pre_load=lambda text: text.strip().lower().removesuffix("s"), validate=validate.OneOf(changes.KINDS)
    )
    action = fields.String(pre_load=lambda text: text.strip().lower(), validate=validate.OneOf(ACTIONS))
    since = Text(metadata={"description": f"Compared with `readAt`. {TYPED_TIME}"})
    until = Text(metadata={"description": "As `since`. A bare date includes its whole day"})


class ChangeSchema(Schema):
    id = fields.String(required=True)
    read_at = Time(required=True, metadata={"description": "The read that showed it"})
    previous_read_at = Time(metadata={"description": "The last read that did not: it happened between the two"})
    kind = fields.String(required=True, validate=validate.OneOf(changes.KINDS))
    action = fields.String(required=True, validate=validate.OneOf(ACTIONS))
    server_id = fields.UUID()
    server_name = fields.String()
    network = fields.String()
    target_id = fields.String(metadata={"description": "Of the zone or scope"})
    target = fields.String()
    before = Values(allow_none=True)
    after = Values(allow_none=True, metadata={"description": "For a first sync, the number of zones or scopes"})
    origin = fields.String(validate=validate.OneOf([changes.HERE, changes.OUTSIDE]))
    user = fields.String(metadata={"description": "Who made it, if it was made here"})
    edit_id = fields.String()


class ChangePageSchema(page_of(ChangeSchema)):  # type: ignore[misc]
    truncated = fields.Boolean(metadata={"description": "`total` stops about a thousand entries past this page"})


@blueprint.get("/changes")
@requires(ANY_USER)
@blueprint.arguments(ChangeQuery, location="query", as_kwargs=True)
@blueprint.response(200, ChangePageSchema)
def list_changes(paging: PageRequest, **filters: Any) -> Page:
    """List changes, newest first"""
    return changes.listing(changes.Filters(**filters), current_user().permissions, paging.q).page(paging)


@blueprint.get("/changes/<row:change_id>")
@requires(ANY_USER)
@blueprint.response(200, ChangeSchema)
def get_change(change_id: int) -> RowMapping:
    """One change"""
    return changes.get(change_id, current_user().permissions)
