"""Reading scopes and what they hold."""

import uuid
from typing import Any

from sqlalchemy import ColumnElement, RowMapping, Select, Table, and_, case, func, or_, select

from core.messages import Phrase
from db.models.servers import Server
from db.models.snapshots import Target, exclusions, leases, reservations, scopes
from db.paging import Listing
from db.statements import one_row
from db.views import held, row_view, target_sorts, target_view

SCOPE_NOT_FOUND = Phrase("scope_not_found", "There is no such scope.")

# An address that a client refused because something else answers on it.
IS_DECLINED = or_(leases.c.state == "Declined", leases.c.hostname == "BAD_ADDRESS")
IS_EXPIRED = or_(leases.c.state == "Expired", func.coalesce(leases.c.expires_at < func.now(), False))
IS_CLIENT = and_(~IS_DECLINED, ~IS_EXPIRED, leases.c.state != "ReservedInactive")


def scope_view() -> Select[Any]:
    seconds = scopes.c.lease_duration_seconds
    return target_view(
        scopes,
        *scopes.c["external_id", "name", "description", "default_gateway", "lease_duration_seconds", "state"],
        func.text(scopes.c.subnet).label("subnet"),
        *(func.coalesce(func.host(column), "").label(column.name) for column in scopes.c["start_range", "end_range"]),
        case((seconds > 0, (seconds + 3599) // 3600), else_=0).label("lease_duration_hours"),
        held("leases").label("lease_count"),
        held("reservations").label("reservation_count"),
        held("exclusions").label("exclusion_count"),
        _count_leases(IS_CLIENT).label("client_count"),
        _count_leases(IS_DECLINED).label("declined_count"),
    )


def get_scope(scope_id: int) -> RowMapping:
    return one_row(scope_view().where(Target.id == scope_id), SCOPE_NOT_FOUND)


def scope_listing(server_id: uuid.UUID | None = None) -> Listing:
    return Listing(
        scope_view().where(*([Target.server_id == server_id] if server_id else [])),
        Target.id,
        searched=[scopes.c.name, scopes.c.description, func.text(scopes.c.subnet), Server.name],
        sorts={
            "name": [func.lower(scopes.c.name)],
            "subnet": [scopes.c.subnet],
            "state": [scopes.c.state],
            "leaseCount": [held("leases")],
            **target_sorts(),
        },
    )


def lease_view() -> Select[Any]:
    own = leases.c["ip", "mac", "hostname", "state", "expires_at"]
    return _scope_rows(leases, ["ip"], *own, IS_EXPIRED.label("expired"), IS_DECLINED.label("declined"))


def reservation_view() -> Select[Any]:
    return _scope_rows(reservations, ["ip"], *reservations.c["ip", "mac", "name", "description"])


def exclusion_view() -> Select[Any]:
    return _scope_rows(exclusions, ["start_ip", "end_ip"], *exclusions.c["start_ip", "end_ip"])


def lease_listing(scope: RowMapping) -> Listing:
    ip, mac, hostname, state, expires_at = leases.c["ip", "mac", "hostname", "state", "expires_at"]
    sorts = {"ip": ip, "mac": mac, "hostname": func.lower(hostname), "state": state, "expiresAt": expires_at}
    return _listing(lease_view(), leases, scope, [func.host(ip), hostname, state], sorts)


def reservation_listing(scope: RowMapping) -> Listing:
    ip, mac, name, description = reservations.c["ip", "mac", "name", "description"]
    sorts = {"ip": ip, "mac": mac, "name": func.lower(name)}
    return _listing(reservation_view(), reservations, scope, [func.host(ip), name, description], sorts)


def exclusion_listing(scope: RowMapping) -> Listing:
    start, end = exclusions.c["start_ip", "end_ip"]
    sorts = {"startIp": start, "endIp": end}
    return _listing(exclusion_view(), exclusions, scope, [func.host(start), func.host(end)], sorts)


def _count_leases(condition: ColumnElement[bool]) -> Any:
    return select(func.count()).where(leases.c.target_id == Target.id, condition).scalar_subquery()


def _scope_rows(table: Table, identity: list[str], *columns: Any) -> Select[Any]:
    external_id = func.concat_ws("|", Target.key, *(func.host(table.c[name]) for name in identity))
    return row_view(table, table.c.target_id.label("scope_id"), external_id.label("external_id"), *columns)


def _listing(view: Select[Any], table: Table, scope: RowMapping, searched: list[Any], sorts: dict[str, Any]) -> Listing:
    return Listing(
        view,
        table.c.id,
        searched=searched,
        sorts={name: [column] for name, column in sorts.items()},
        keys=select(table.c.id).where(table.c.target_id == scope["id"]),
        mac=table.c.get("mac"),
    )
