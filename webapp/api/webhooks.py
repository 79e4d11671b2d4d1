import uuid
from typing import Any

from marshmallow import fields, post_load, validate

from actors import webhooks as actions
from actors.webhooks import Wanted
from core.webhooks import TOPICS
from db import webhooks
from db.models.webhooks import DELIVERED, FAILED, PENDING, Webhook
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Sentence, Text, Time, page_of

blueprint = Blueprint("webhooks", "Signed calls to other systems, for notifications and findings")

_KEPT = "Never shown again. In a change, blank keeps the stored one"


class WebhookSchema(Schema):
    id = fields.UUID(dump_only=True)
    name = Text(100)
    url = Text(2000, load_only=True, load_default="", metadata={"description": _KEPT})
    secret = Text(load_only=True, load_default="", metadata={"description": f"Made up if there is none. {_KEPT}"})
    origin = fields.String(dump_only=True, metadata={"description": "The URL's scheme, host and port"})
    topics = fields.List(fields.String(validate=validate.OneOf(TOPICS)), metadata={"description": "By default all"})
    enabled = fields.Boolean()
    tls_insecure = fields.Boolean()
    pending = fields.Integer(dump_only=True, metadata={"description": "Deliveries that wait. Only in the list"})
    last_attempt_at = Time(dump_only=True)
    last_error = Sentence(dump_only=True)
    created_at = Time(dump_only=True)

    @post_load
    def _gather(self, data: dict[str, Any], **_options: Any) -> Wanted:
        return Wanted(**data)


class NewWebhookSchema(WebhookSchema):
    new_secret = fields.String(dump_only=True, metadata={"description": "Shown this once, if it was made up"})


class WebhookTestSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf([DELIVERED, FAILED]))
    detail = Sentence()


class DeliverySchema(Schema):
    id = fields.UUID(metadata={"description": "Sent as webhook-id"})
    type = fields.String()
    status = fields.String(validate=validate.OneOf([PENDING, DELIVERED, FAILED]))
    attempts = fields.Integer()
    error = Sentence()
    next_attempt_at = Time()
    created_at = Time()


@blueprint.get("/settings/webhooks")
@requires("settings.base.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(WebhookSchema))
def list_webhooks(paging: PageRequest) -> Page:
    """List the webhooks"""
    return webhooks.listing().page(paging)


@blueprint.post("/settings/webhooks")
@requires("settings.base.manage")
@blueprint.arguments(WebhookSchema)
@blueprint.response(201, NewWebhookSchema)
def add_webhook(wanted: Wanted) -> dict[str, Any]:
    """Add a webhook"""
    webhook, made_up = actions.add(wanted, caller())
    return {**vars(webhook), "new_secret": made_up}


@blueprint.put("/settings/webhooks/<uid:webhook_id>")
@requires("settings.base.manage")
@blueprint.arguments(WebhookSchema)
@blueprint.response(200, WebhookSchema)
def change_webhook(wanted: Wanted, webhook_id: uuid.UUID) -> Webhook:
    """Change a webhook. Omitted fields keep their values. Waiting deliveries go to the new URL"""
    return actions.change(webhook_id, wanted, caller())


@blueprint.delete("/settings/webhooks/<uid:webhook_id>")
@requires("settings.base.manage")
@blueprint.response(200, OkSchema)
def delete_webhook(webhook_id: uuid.UUID) -> dict[str, str]:
    """Delete a webhook, with its deliveries"""
    actions.delete(webhook_id, caller())
    return OK


@blueprint.post("/settings/webhooks/<uid:webhook_id>/test")
@requires("settings.base.manage")
@blueprint.response(200, WebhookTestSchema)
def send_test(webhook_id: uuid.UUID) -> dict[str, Any]:
    """Send a `webhook.test` event now, once, and say how it went"""
    error = actions.send_test(webhook_id, caller())
    return {"status": FAILED if error else DELIVERED, "detail": error}


@blueprint.get("/settings/webhooks/<uid:webhook_id>/deliveries")
@requires("settings.base.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(DeliverySchema))
def list_deliveries(paging: PageRequest, webhook_id: uuid.UUID) -> Page:
    """A webhook's deliveries, newest first"""
    return webhooks.deliveries(webhook_id).page(paging)
