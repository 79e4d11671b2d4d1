import uuid
from dataclasses import replace
from datetime import datetime

from flask import render_template, request

from core.config import MEGABYTE
from core.hosts.config import MOST_BYTES, MOST_ROWS
from core.messages import Phrase
from core.permissions import INSPECT_HOSTS
from db.hosts import display, inventory, regions
from db.paging import PageRequest
from webapp.access import can, requires
from webapp.api.host_schemas import FIRST_PAGE, HostQuery
from webapp.api.regions import RegionSchema
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import Listed, arguments, filters, listed

blueprint = Pages("hosts")
ENTRY = Entry(40, Phrase("page.hosts", "Hosts"), "pc-display", "hosts_pages.batch")

LARGEST_PAGE = 100


@blueprint.get("/hosts")
@requires("hosts.read")
def batch() -> str:
    shown = display.displayed_run()
    run = shown and display.describe(shown, inspect=can(INSPECT_HOSTS))
    newest = run and run["message"]["last_time"]
    return render_template(
        "hosts/batch.html",
        run=run,
        rows=_raw_rows(shown.id) if shown and can(INSPECT_HOSTS) else None,
        newest=datetime.fromisoformat(newest) if newest else None,
        config=display.settings(),
        has_regions=bool(regions.oldest_first()),
        moment=datetime.fromisoformat,
    )


@blueprint.get("/hosts/inventory")
@requires("hosts.read")
def list_hosts() -> str:
    found = listed(inventory.listing(**filters(HostQuery), with_errors=can(INSPECT_HOSTS)), "/api/hosts")
    choices = [(region.id, region.name) for region in regions.oldest_first()]
    return render_template("hosts/inventory.html", hosts=found, regions=choices)


@blueprint.get("/hosts/regions")
@requires("hosts.read")
def list_regions() -> str:
    return render_template(
        "hosts/regions.html",
        regions=listed(regions.listing(), "/api/regions"),
        described=RegionSchema().dump,
        config=display.settings(),
        most_rows=MOST_ROWS,
        sizes=range(8 * MEGABYTE, MOST_BYTES + 1, 8 * MEGABYTE),
    )


def _raw_rows(run_id: uuid.UUID) -> Listed:
    paging: PageRequest = arguments()["paging"]
    size = min(paging.page_size, LARGEST_PAGE) if request.args.get("pageSize") else FIRST_PAGE
    page = display.row_page(run_id, paging.q, paging.page, size)
    export = "/api/hosts/display/series"
    found = Listed(page["data"], page["matched_retained_count"], paging._replace(page_size=size), export)
    if found.rows or not found.total:
        return found
    # The batch that has replaced the last one is shorter.
    rows = display.row_page(run_id, paging.q, found.pages, size)["data"]
    return replace(found, rows=rows, paging=found.paging._replace(page=found.pages))
