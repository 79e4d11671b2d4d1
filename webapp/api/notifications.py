import uuid
from typing import Any

from flask import request
from marshmallow import fields

from core.messages import Message
from db import notifications
from db.app import transaction
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import Blueprint, row_id
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Sentence, Text, Time, page_of

blueprint = Blueprint("notifications", "Things that an admin should look at")


def _metadata(notification: Any) -> dict[str, Any]:
    reason = notification["message"].params.get("reason")
    return {**notification["details"], **({"error": reason.text()} if isinstance(reason, Message) else {})}


class NotificationSchema(Schema):
    id = fields.UUID()
    level = fields.String()
    title = Sentence()
    message = Sentence()
    source_type = fields.String()
    source_id = fields.String()
    details = fields.Function(_metadata, data_key="metadata", metadata={"type": "object"})
    read_at = Time()
    created_at = Time()
    updated_at = Time()


class NotificationQuery(PageQuery):
    limit = Text(load_default="", metadata={"description": "1 to 100, else 20. Used where there is no pageSize"})


class CountSchema(Schema):
    count = fields.Integer(required=True)


@blueprint.get("/notifications")
@requires("notifications.read")
@blueprint.arguments(NotificationQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(NotificationSchema))
def list_notifications(paging: PageRequest, limit: str) -> Page:
    """The notifications that have not been dismissed, newest first"""
    if "pageSize" not in request.args:
        size = row_id(limit.strip())
        paging = paging._replace(page_size=size if 1 <= size <= 100 else 20)
    return notifications.listing().page(paging)


@blueprint.get("/notifications/unread-count")
@requires("notifications.read")
@blueprint.response(200, CountSchema)
def count_unread() -> dict[str, int]:
    """How many are unread"""
    return {"count": notifications.unread_count()}


@blueprint.post("/notifications/<uid:notification_id>")
@requires("notifications.manage")
@blueprint.response(200, OkSchema)
def mark_read(notification_id: uuid.UUID) -> dict[str, str]:
    """Mark one as read, for all users"""
    with transaction():
        notifications.mark_read(notification_id, caller())
    return OK


@blueprint.post("/notifications/read-all")
@requires("notifications.manage")
@blueprint.response(200, OkSchema)
def mark_all_read() -> dict[str, str]:
    """Mark all as read"""
    with transaction():
        notifications.mark_all_read(caller())
    return OK


@blueprint.post("/notifications/clear")
@requires("notifications.manage")
@blueprint.response(200, OkSchema)
def clear() -> dict[str, str]:
    """Dismiss all"""
    with transaction():
        notifications.clear(caller())
    return OK
