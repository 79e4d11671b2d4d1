from typing import Any

from flask import render_template, request

from actors.edits.undo import NOT_UNDOABLE
from core.errors import Forbidden, Invalid, Refusal
from core.messages import Phrase
from core.servers import DHCP, DNS
from db import servers
from db.ledger import changes
from db.paging import PageRequest
from webapp.access import ANY_USER, NOT_PERMITTED, can, current_user, requires
from webapp.api.changes import ChangeQuery
from webapp.api.undo import preview
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import Listed, filters, listed

blueprint = Pages("changes")
ENTRY = Entry(50, Phrase("page.changes", "Changes"), "clock-history", "changes_pages.feed")

UNDOABLE = {"record": "dns", "reservation": "dhcp"}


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
    return render_template("ledger/changes.html", undoable=UNDOABLE, **shown)


@blueprint.get("/changes/<row:change_id>/undo")
@requires(ANY_USER)
def undo(change_id: int) -> str:
    change = changes.get(change_id, current_user().permissions)
    if not (subject := UNDOABLE.get(change["kind"])):
        raise Invalid(NOT_UNDOABLE())
    if not can(permission := f"{subject}.manage"):
        raise Forbidden(NOT_PERMITTED(permission=permission))
    shown: dict[str, Any] = {"change": change, "subject": subject, "problem": None}
    try:
        shown["preview"] = preview(change_id, subject)
    except Refusal as refusal:
        shown["problem"] = refusal
    return render_template("ledger/undo.html", **shown)
