from typing import Any

from flask import redirect, render_template, request, url_for
from werkzeug import Response

from core.errors import Invalid
from core.ledger.queries import parse_address
from db.ledger.addresses import address_view
from db.paging import PageRequest
from webapp.access import ANY_USER, current_user, requires
from webapp.api.ledger import AtQuery, SearchQuery, find
from webapp.pages.base import Pages
from webapp.pages.lists import Listed, arguments

blueprint = Pages("ledger")


@blueprint.get("/search")
@requires(ANY_USER)
def search() -> Response | str:
    """A search for one address leads to its page."""
    shown: dict[str, Any] = {"hits": Listed([], 0, PageRequest()), "notes": {}, "problem": None}
    if request.args.get("q", "").strip():
        try:
            given = arguments(SearchQuery)
            page = find(**given)
        except Invalid as error:
            shown["problem"] = error
        else:
            assert page.notes
            if ip := page.notes["address"]:
                when: dict[str, Any] = {name: request.args.get(name) or None for name in ("at", "tz")}
                return redirect(url_for(".address", ip=ip, **when))
            hits = Listed(page.items, page.total, given["paging"], "/api/search", page.truncated)
            shown |= {"hits": hits, "notes": page.notes}
    return render_template("ledger/search.html", **shown)


@blueprint.get("/addresses/<ip>")
@requires(ANY_USER)
def address(ip: str) -> str:
    asked = parse_address(ip)
    try:
        view, problem = address_view(asked, arguments(AtQuery)["at"], current_user().permissions), None
    except Invalid as error:
        view, problem = None, error
    return render_template("ledger/address.html", ip=asked.network_address, view=view, problem=problem)
