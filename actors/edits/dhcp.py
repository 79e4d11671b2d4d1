"""Plans for scopes and what they hold. Each reads the snapshot in the caller's transaction, and writes nothing."""

import uuid
from dataclasses import replace
from typing import Any

from actors.edits.plans import Around, Plan, PlannedStep, as_seen, plan_change, server_for_new_target, stored
from core.dhcp import Exclusion, Lease, Reservation, Scope, mac_digits
from core.edits import scopes
from core.edits.changes import Change
from core.edits.effects import alike, in_its_place
from core.edits.wording import TOGGLE
from core.messages import Phrase
from core.rows import Row
from core.servers import DHCP
from db import servers, surroundings
from db.dhcp import SCOPE_NOT_FOUND
from db.surroundings import Place

EXCLUSION_NOT_FOUND = Phrase("exclusion_not_found", "There is no such exclusion.")
LEASE_NOT_FOUND = Phrase("lease_not_found", "There is no such lease.")
RESERVATION_NOT_FOUND = Phrase("reservation_not_found", "There is no such reservation.")
PARTNER_LACKS_SCOPE = Phrase(
    "edit.partner_lacks_scope", "The failover partner {server} is not known to have this scope, so it was left alone."
)


def create_scope(server_id: uuid.UUID | None = None, **typed: Any) -> Plan:
    server = server_for_new_target(server_id, DHCP, scopes.SCOPE)
    scope = scopes.new_scope(**typed)
    return plan_change(server, scope.key, None, Change(None, scope))


def update_scope(scope_id: int, version: str | None, **typed: Any) -> Plan:
    server, place, old = as_seen(Scope, scope_id, version, SCOPE_NOT_FOUND)
    return plan_change(server, place.name, place.id, Change(old, scopes.changed_scope(old, **typed)))


def toggle_scope(scope_id: int, version: str | None) -> Plan:
    server, place, old = as_seen(Scope, scope_id, version, SCOPE_NOT_FOUND)
    return replace(plan_change(server, place.name, place.id, Change(old, scopes.toggled(old))), action=TOGGLE)


def delete_scope(scope_id: int, version: str | None) -> Plan:
    server, place, old = as_seen(Scope, scope_id, version, SCOPE_NOT_FOUND)
    return plan_change(server, place.name, place.id, Change(old, None))


def release_lease(lease_id: int, version: str | None) -> Plan:
    server, place, old = as_seen(Lease, lease_id, version, LEASE_NOT_FOUND)
    return plan_change(server, place.name, place.id, Change(old, None))


def create_exclusion(scope_id: int, **typed: Any) -> Plan:
    _, place, scope = as_seen(Scope, scope_id, None, SCOPE_NOT_FOUND)
    return change_on_both(place, Change(None, scopes.new_exclusion(scope, **typed)))


def delete_exclusion(exclusion_id: int, version: str | None) -> Plan:
    _, place, old = as_seen(Exclusion, exclusion_id, version, EXCLUSION_NOT_FOUND)
    return change_on_both(place, Change(old, None))


def create_reservation(scope_id: int, **typed: Any) -> Plan:
    return _reserve(scope_id, None, typed)


def update_reservation(reservation_id: int, version: str | None, **typed: Any) -> Plan:
    _, place, old = as_seen(Reservation, reservation_id, version, RESERVATION_NOT_FOUND)
    return _reserve(place.id, old, typed)


def delete_reservation(reservation_id: int, version: str | None) -> Plan:
    _, place, old = as_seen(Reservation, reservation_id, version, RESERVATION_NOT_FOUND)
    return change_on_both(place, Change(old, None))


def change_on_both(scope: Place, change: Change, around: Around = stored) -> Plan:
    """A change of a reservation or exclusion, with its copy for any failover partner."""
    server = servers.get(scope.server_id)
    plan = plan_change(server, scope.name, scope.id, change, around)
    if not server.partner_id or plan.changes_nothing or not (partner := servers.find(server.partner_id)):
        return plan
    if not (theirs := surroundings.place_named(partner.id, scope.name)):
        return replace(plan, warnings=(PARTNER_LACKS_SCOPE(server=partner.name),))
    step = PlannedStep(theirs.name, theirs.id, _for_partner(change, around(partner.id, theirs.id, change)))
    return replace(plan, copy=Plan(partner, plan.action, (step,)))


def typed_reservation(scope_id: int, scope: Scope, old: Reservation | None, typed: dict[str, Any]) -> Reservation:
    client_id = mac_digits(typed.get("mac") or "")
    is_known = len(client_id) not in (0, 12) and surroundings.is_client(scope_id, client_id)
    return scopes.changed_reservation(scope, old, [client_id] if is_known else [], **typed)


def _reserve(scope_id: int, old: Reservation | None, typed: dict[str, Any]) -> Plan:
    _, place, scope = as_seen(Scope, scope_id, None, SCOPE_NOT_FOUND)
    return change_on_both(place, Change(old, typed_reservation(scope_id, scope, old, typed)))


def _for_partner(change: Change, theirs: list[Row]) -> Change:
    """The pair may have drifted apart. Another name for the same client is replaced; another client is not."""
    if change.old is None:
        return change
    rows = in_its_place(change.old, theirs)
    if change.new and not rows:
        return Change(None, change.new)
    return Change(next((row for row in rows if alike(row, change.old)), change.old), change.new)
