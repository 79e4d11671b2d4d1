import uuid

from marshmallow import fields
from sqlalchemy import RowMapping

from actors.refresh.start import refresh_scope
from db import dhcp
from db.app import transaction
from db.models.tasks import Task
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, RowSchema, ServerPageQuery, TargetSchema, Text, Time, page_of
from webapp.api.tasks import RefreshQuery, TaskSchema

blueprint = Blueprint("dhcp", "Scopes, leases, reservations and exclusions")


class ScopeSchema(TargetSchema):
    external_id = fields.String(dump_only=True)
    name = Text()
    description = Text()
    subnet = Text()
    default_gateway = Text()
    start_range = Text()
    end_range = Text()
    lease_duration_hours = fields.Integer()
    lease_duration_seconds = fields.Integer(metadata={"description": "-1 for unlimited"})
    state = Text()
    lease_count = fields.Integer(dump_only=True)
    client_count = fields.Integer(dump_only=True, metadata={"description": "Leases that a client holds now"})
    declined_count = fields.Integer(dump_only=True)
    reservation_count = fields.Integer(dump_only=True)
    exclusion_count = fields.Integer(dump_only=True)


class ScopeRowSchema(RowSchema):
    scope_id = Text()
    external_id = fields.String(dump_only=True)


class LeaseSchema(ScopeRowSchema):
    ip = fields.String()
    mac = fields.String(metadata={"description": "The client id in hex, which need not be 6 bytes long"})
    hostname = fields.String()
    state = fields.String()
    expires_at = Time(allow_none=True, metadata={"description": "In the year 9999 for never; null if none was given"})
    expired = fields.Boolean()
    declined = fields.Boolean()


class ReservationSchema(ScopeRowSchema):
    ip = Text()
    mac = fields.String()
    name = Text()
    description = Text()


class ExclusionSchema(ScopeRowSchema):
    start_ip = Text()
    end_ip = Text()


@blueprint.get("/dhcp/scopes")
@requires("dhcp.read")
@blueprint.arguments(ServerPageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ScopeSchema))
def list_scopes(paging: PageRequest, server_id: uuid.UUID | None = None) -> Page:
    """List scopes"""
    return dhcp.scope_listing(server_id).page(paging)


@blueprint.get("/dhcp/scopes/<row:scope_id>")
@requires("dhcp.read")
@blueprint.response(200, ScopeSchema)
def get_scope(scope_id: int) -> RowMapping:
    """One scope"""
    return dhcp.get_scope(scope_id)


@blueprint.get("/dhcp/scopes/<row:scope_id>/leases")
@requires("dhcp.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(LeaseSchema))
def list_leases(scope_id: int, paging: PageRequest) -> Page:
    """List a scope's leases"""
    return dhcp.lease_listing(dhcp.get_scope(scope_id)).page(paging)


@blueprint.get("/dhcp/scopes/<row:scope_id>/reservations")
@requires("dhcp.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ReservationSchema))
def list_reservations(scope_id: int, paging: PageRequest) -> Page:
    """List a scope's reservations"""
    return dhcp.reservation_listing(dhcp.get_scope(scope_id)).page(paging)


@blueprint.get("/dhcp/scopes/<row:scope_id>/exclusions")
@requires("dhcp.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ExclusionSchema))
def list_exclusions(scope_id: int, paging: PageRequest) -> Page:
    """List a scope's excluded ranges"""
    return dhcp.exclusion_listing(dhcp.get_scope(scope_id)).page(paging)


@blueprint.post("/dhcp/scopes/<row:scope_id>/refresh")
@requires("dhcp.manage")
@blueprint.arguments(RefreshQuery, location="query", as_kwargs=True)
@blueprint.response(202, TaskSchema)
def start_scope_refresh(scope_id: int, accept_empty: bool) -> Task:
    """Refresh one scope"""
    with transaction():
        return refresh_scope(scope_id, caller(), accept_empty=accept_empty)
