from datetime import timedelta
from typing import Any

from marshmallow import fields, validate
from sqlalchemy import RowMapping

from core.config import config
from core.times import now
from db import capacity, dhcp
from webapp.access import can, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema, Time

blueprint = Blueprint("capacity", "How full scopes have been, and what is free")


class UsageQuery(Schema):
    days = fields.Integer(load_default=30, validate=validate.Range(1, 36_500))


class UsageSampleSchema(Schema):
    at = Time(required=True)
    used = fields.Integer(required=True)
    size = fields.Integer(required=True)


class GapSchema(Schema):
    since = Time(required=True)
    until = Time(required=True)


class UsageHistorySchema(Schema):
    samples = fields.List(
        fields.Nested(UsageSampleSchema), required=True, metadata={"description": "Each holds until the next"}
    )
    gaps = fields.List(
        fields.Nested(GapSchema), required=True, metadata={"description": "Between these reads no sample holds"}
    )
    read_at = Time(allow_none=True, metadata={"description": "The last sample holds until this read"})


class FreeQuery(Schema):
    count = fields.Integer(load_default=10, validate=validate.Range(1, 1000))


class KnowledgeSchema(Schema):
    source = fields.String(required=True, validate=validate.OneOf(["dhcp", "dns", "hosts"]))
    read_at = Time(allow_none=True, metadata={"description": "Its oldest read"})
    stale = fields.Boolean(required=True, metadata={"description": "Part of it is unread, failed, paused or overdue"})


class FreeAddressesSchema(Schema):
    addresses = fields.List(fields.String(), required=True)
    total = fields.Integer(required=True)
    knowledge = fields.List(fields.Nested(KnowledgeSchema), required=True)


def history_of(scope: RowMapping, days: int) -> dict[str, Any]:
    if (kept := config().metric_retention_days) > 0:
        days = min(days, kept)
    since = now() - timedelta(days)
    samples, gaps = capacity.usage_history(scope, since), capacity.gaps_in_reads(scope, since)
    return {"samples": samples, "gaps": gaps, "read_at": scope["last_synced_at"]}


def free_in(scope: RowMapping, count: int) -> dict[str, Any]:
    """An address that is in use is never offered, even to a caller who may not see what uses it."""
    addresses, total = capacity.free_addresses(scope, count)
    knowledge = [each for each in capacity.knowledge(scope) if can(f"{each.source}.read")]
    return {"addresses": addresses, "total": total, "knowledge": knowledge}


@blueprint.get("/dhcp/scopes/<row:scope_id>/usage")
@requires("dhcp.read")
@blueprint.arguments(UsageQuery, location="query", as_kwargs=True)
@blueprint.response(200, UsageHistorySchema)
def get_usage_history(scope_id: int, days: int) -> dict[str, Any]:
    """A scope's usage over time"""
    return history_of(dhcp.get_scope(scope_id), days)


@blueprint.get("/dhcp/scopes/<row:scope_id>/free-addresses")
@requires("dhcp.read")
@blueprint.arguments(FreeQuery, location="query", as_kwargs=True)
@blueprint.response(200, FreeAddressesSchema)
def get_free_addresses(scope_id: int, count: int) -> dict[str, Any]:
    """The lowest addresses that no lease, reservation, exclusion, DNS name or known host has"""
    return free_in(dhcp.get_scope(scope_id), count)
