from typing import Any

from flask import render_template, request

from core.errors import Invalid
from core.messages import Phrase
from core.servers import DHCP, DNS
from db import servers
from db.ledger import changes
from db.paging import PageRequest
from webapp.access import ANY_USER, can, current_user, requires
from webapp.api.changes import ChangeQuery
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import Listed, filters, listed

blueprint = Pages("changes")
ENTRY = Entry(50, Phrase("page.changes", "Changes"), "clock-history", "changes_pages.feed")


@blueprint.get("/changes")
@requires(ANY_USER)
def feed() -> str:
    shown: dict[str, Any] = {"servers": servers.with_roles((DNS, DHCP)) if can("servers.read") else []}
    try:
        chosen = changes.Filters(**filters(ChangeQuery))
        listing = changes.listing(chosen, current_user().permissions, request.args.get("q", ""))
        shown |= {"feed": listed(listing, "/api/changes"), "problem": None}
    except Invalid as error:
        shown |= {"feed": Listed([], 0, PageRequest()), "problem": error}
    return render_template("ledger/changes.html", **shown)
