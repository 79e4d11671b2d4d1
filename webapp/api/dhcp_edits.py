from typing import Any

from actors.edits import dhcp as plans
from core.edits.scopes import EXCLUSION, RESERVATION
from core.errors import Invalid
from core.messages import Phrase
from db import dhcp
from webapp.access import requires
from webapp.api.base import Blueprint, row_id
from webapp.api.dhcp import ExclusionSchema, ReservationSchema, ScopeSchema
from webapp.api.edits import DoneSchema, EditedSchema, done, edited, perform, seen_version, takes_if_match
from webapp.api.schemas import Text

blueprint = Blueprint("dhcp-edits", "Changing scopes, exclusions and reservations, and releasing leases")

NO_SCOPE = Phrase("dhcp_input.scope", "Choose a scope.")


class EditedScopeSchema(ScopeSchema, EditedSchema):
    pass


class EditedExclusionSchema(ExclusionSchema, EditedSchema):
    pass


class EditedReservationSchema(ReservationSchema, EditedSchema):
    mac = Text(1000)


@blueprint.post("/dhcp/scopes")
@requires("dhcp.manage")
@blueprint.arguments(EditedScopeSchema)
@blueprint.response(201, EditedScopeSchema)
def create_scope(given: dict[str, Any]) -> dict[str, Any]:
    """Create a scope"""
    return edited(dhcp.scope_view(), *perform(plans.create_scope, **given))


@blueprint.put("/dhcp/scopes/<row:scope_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.arguments(EditedScopeSchema)
@blueprint.response(200, EditedScopeSchema)
def update_scope(given: dict[str, Any], scope_id: int) -> dict[str, Any]:
    """Change a scope. What is left out keeps its value, and the server and subnet always do"""
    typed = {name: value for name, value in given.items() if name not in ("server_id", "subnet")}
    return edited(dhcp.scope_view(), *perform(plans.update_scope, scope_id, seen_version(), **typed), scope_id)


@blueprint.post("/dhcp/scopes/<row:scope_id>/toggle")
@requires("dhcp.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def toggle_scope(scope_id: int) -> dict[str, Any]:
    """Activate or deactivate a scope"""
    return done(*perform(plans.toggle_scope, scope_id, seen_version()))


@blueprint.delete("/dhcp/scopes/<row:scope_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def delete_scope(scope_id: int) -> dict[str, Any]:
    """Delete a scope with its leases and reservations"""
    return done(*perform(plans.delete_scope, scope_id, seen_version()))


@blueprint.post("/dhcp/exclusions")
@requires("dhcp.manage")
@blueprint.arguments(EditedExclusionSchema)
@blueprint.response(201, EditedExclusionSchema)
def create_exclusion(given: dict[str, Any]) -> dict[str, Any]:
    """Exclude a range, also on any failover partner"""
    scope_id = _take_scope_id(given, EXCLUSION)
    return edited(dhcp.exclusion_view(), *perform(plans.create_exclusion, scope_id, **given))


@blueprint.delete("/dhcp/exclusions/<row:exclusion_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def delete_exclusion(exclusion_id: int) -> dict[str, Any]:
    """Delete an exclusion, also on any failover partner"""
    return done(*perform(plans.delete_exclusion, exclusion_id, seen_version()))


@blueprint.delete("/dhcp/leases/<row:lease_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def release_lease(lease_id: int) -> dict[str, Any]:
    """Release a lease"""
    return done(*perform(plans.release_lease, lease_id, seen_version()))


@blueprint.post("/dhcp/reservations")
@requires("dhcp.manage")
@blueprint.arguments(EditedReservationSchema)
@blueprint.response(201, EditedReservationSchema)
def create_reservation(given: dict[str, Any]) -> dict[str, Any]:
    """Reserve an address, also on any failover partner"""
    scope_id = _take_scope_id(given, RESERVATION)
    return edited(dhcp.reservation_view(), *perform(plans.create_reservation, scope_id, **given))


@blueprint.put("/dhcp/reservations/<row:reservation_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.arguments(EditedReservationSchema)
@blueprint.response(200, EditedReservationSchema)
def update_reservation(given: dict[str, Any], reservation_id: int) -> dict[str, Any]:
    """Change a reservation's address, MAC, name or description, also on any failover partner"""
    given.pop("scope_id", None)
    performed = perform(plans.update_reservation, reservation_id, seen_version(), **given)
    return edited(dhcp.reservation_view(), *performed, reservation_id)


@blueprint.delete("/dhcp/reservations/<row:reservation_id>")
@requires("dhcp.manage")
@takes_if_match
@blueprint.response(200, DoneSchema)
def delete_reservation(reservation_id: int) -> dict[str, Any]:
    """Delete a reservation, also on any failover partner"""
    return done(*perform(plans.delete_reservation, reservation_id, seen_version()))


def _take_scope_id(given: dict[str, Any], invalid: Phrase) -> int:
    if not (typed_id := given.pop("scope_id", "").strip()):
        raise Invalid(invalid(reason=NO_SCOPE()), field="scopeId")
    return row_id(typed_id)
