from flask import render_template

from core.messages import Phrase
from core.servers import DHCP, DNS
from db import bulk
from webapp.access import ANY_USER, can, requires
from webapp.api.bulk import BulkRowQuery, explained
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import filters, listed

blueprint = Pages("bulk")
ENTRY = Entry(60, Phrase("page.bulk", "Bulk changes"), "file-earmark-spreadsheet", "bulk_pages.bulk_changes")


@blueprint.get("/bulk-changes")
@requires(ANY_USER)
def bulk_changes() -> str:
    return render_template("bulk/list.html", found=listed(bulk.listing(_readable_roles())))


@blueprint.get("/bulk-changes/<row:bulk_id>")
@requires(ANY_USER)
def bulk_change(bulk_id: int) -> str:
    change = bulk.get(bulk_id, _readable_roles())
    path = f"/api/{change['role'].lower()}/bulk-changes/{bulk_id}"
    rows = listed(bulk.row_listing(bulk_id, **filters(BulkRowQuery)), f"{path}/rows")
    return render_template("bulk/change.html", change=change, path=path, rows=rows, explained=explained)


def _readable_roles() -> list[str]:
    return [role for role in (DNS, DHCP) if can(f"{role.lower()}.read")]
