import uuid

from marshmallow import fields
from sqlalchemy import RowMapping

from actors.refresh.start import refresh_zone
from db import dns
from db.app import transaction
from db.models.tasks import Task
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, RowSchema, ServerPageQuery, TargetSchema, Text, page_of
from webapp.api.tasks import RefreshQuery, TaskSchema

blueprint = Blueprint("dns", "Zones and records")


class ZoneSchema(TargetSchema):
    name = Text()
    type = Text()
    reverse = fields.Boolean()
    dynamic_update = Text()
    record_count = fields.Integer(dump_only=True)


class RecordSchema(RowSchema):
    zone_id = Text()
    name = fields.String()
    type = fields.String()
    value = fields.String()
    ttl = fields.Integer()
    create_ptr = fields.Boolean(metadata={"description": "Whether the same server has a PTR back to this record"})


@blueprint.get("/dns/zones")
@requires("dns.read")
@blueprint.arguments(ServerPageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ZoneSchema))
def list_zones(paging: PageRequest, server_id: uuid.UUID | None = None) -> Page:
    """List zones"""
    return dns.zone_listing(server_id).page(paging)


@blueprint.get("/dns/zones/<row:zone_id>")
@requires("dns.read")
@blueprint.response(200, ZoneSchema)
def get_zone(zone_id: int) -> RowMapping:
    """One zone"""
    return dns.get_zone(zone_id)


@blueprint.get("/dns/zones/<row:zone_id>/records")
@requires("dns.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(RecordSchema))
def list_records(zone_id: int, paging: PageRequest) -> Page:
    """List a zone's records"""
    return dns.record_listing(dns.get_zone(zone_id)).page(paging)


@blueprint.post("/dns/zones/<row:zone_id>/refresh")
@requires("dns.manage")
@blueprint.arguments(RefreshQuery, location="query", as_kwargs=True)
@blueprint.response(202, TaskSchema)
def start_zone_refresh(zone_id: int, accept_empty: bool) -> Task:
    """Refresh one zone and, for a forward zone, the known reverse zones of its addresses"""
    with transaction():
        return refresh_zone(zone_id, caller(), accept_empty=accept_empty)
