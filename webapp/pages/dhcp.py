from ipaddress import IPv4Address
from typing import Any

from flask import render_template, request
from sqlalchemy import RowMapping

from core.config import config
from core.dhcp import NEVER
from core.messages import Phrase
from core.servers import DHCP
from db import dhcp, usage
from webapp.access import requires
from webapp.api.base import row_id
from webapp.api.capacity import UsageQuery, free_in, history_of
from webapp.pages import servers
from webapp.pages.base import Entry, Pages
from webapp.pages.chart import usage_chart
from webapp.pages.lists import arguments, chosen_server, listed

blueprint = Pages("dhcp")
ENTRY = Entry(30, Phrase("page.dhcp", "DHCP"), "diagram-3", "dhcp_pages.scopes")

LISTINGS = {
    "leases": dhcp.lease_listing,
    "reservations": dhcp.reservation_listing,
    "exclusions": dhcp.exclusion_listing,
}
MAP_ADDRESSES = 512
CHART_DAYS = (1, 7, 30, 365)
FREE_SHOWN = 10


@blueprint.get("/dhcp")
@requires("dhcp.read")
def scopes() -> str:
    found = listed(dhcp.scope_listing(chosen_server()), "/api/dhcp/scopes")
    usages = usage.of_scopes([scope.id for scope in found.rows])
    return render_template("dhcp/scopes.html", scopes=found, usages=usages, **servers.of_role(DHCP, "scopes.create"))


@blueprint.get("/dhcp/scopes/<row:scope_id>")
@blueprint.get("/dhcp/scopes/<row:scope_id>/<any(reservations, exclusions):kind>")
@requires("dhcp.read")
def scope(scope_id: int, kind: str = "leases") -> str:
    shown = dhcp.get_scope(scope_id)
    rows = listed(LISTINGS[kind](shown), f"/api/dhcp/scopes/{scope_id}/{kind}")
    reserved = usage.reserved_among(scope_id, [row.ip for row in rows.rows]) if kind == "leases" else ()
    return _render_tab(shown, kind, rows=rows, reserved=reserved, never=NEVER)


@blueprint.get("/dhcp/scopes/<row:scope_id>/capacity")
@requires("dhcp.read")
def capacity(scope_id: int) -> str:
    shown, days = dhcp.get_scope(scope_id), arguments(UsageQuery)["days"]
    kept = config().metric_retention_days or CHART_DAYS[-1]
    return _render_tab(
        shown,
        "capacity",
        chart=usage_chart(**history_of(shown, days)),
        days=min(days, kept),
        periods=[*(period for period in CHART_DAYS if period < kept), kept],
        free=free_in(shown, FREE_SHOWN),
    )


def _render_tab(scope: RowMapping, tab: str, **context: Any) -> str:
    used = usage.of_scopes([scope["id"]]).get(scope["id"])
    around = {"scope": scope, "usage": used, "map": used and _map(scope), **servers.of_target(scope)}
    return render_template(f"dhcp/{tab}.html", **around, **context)


def _map(scope: RowMapping) -> dict[str, Any]:
    """A large range is shown a part at a time."""
    start, end = (int(IPv4Address(scope[name])) for name in ("start_range", "end_range"))
    parts = (end - start) // MAP_ADDRESSES + 1
    part = min(row_id(request.args.get("map", "")) or 1, parts)
    first = start + (part - 1) * MAP_ADDRESSES
    addresses = usage.address_map(scope, IPv4Address(first), IPv4Address(min(end, first + MAP_ADDRESSES - 1)))
    return {"addresses": addresses, "part": part, "parts": parts}
