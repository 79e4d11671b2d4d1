from flask import render_template

from actors.refresh.work import REFRESH
from core.hosts.config import COLLECT
from core.messages import Phrase
from core.permissions import INSPECT_HOSTS
from db import audit, dhcp, dns, overview, servers, task_lists, usage
from db.app import db
from db.findings import lists
from db.hosts import display
from db.paging import PageRequest
from webapp.access import ANY_USER, can, requires
from webapp.api.findings import my_kinds
from webapp.pages.base import Entry, Pages

blueprint = Pages("overview")
ENTRY = Entry(10, Phrase("page.overview", "Overview"), "speedometer2", "overview_pages.show")

MOST_OF_A_KIND = 6


@blueprint.get("/")
@requires(ANY_USER)
def show() -> str:
    if not can("dashboard.read"):
        return render_template("overview/closed.html")
    run = display.displayed_run() if can("hosts.read") else None
    full = usage.nearly_full()
    return render_template(
        "overview/overview.html",
        servers=db.session.execute(servers.listing().rows()).mappings().all(),
        holdings=overview.holdings(),
        broken=task_lists.failed_syncs(REFRESH.name),
        nothing=overview.Holdings(),
        failed_zones=overview.failed(dns.zone_view(), MOST_OF_A_KIND),
        failed_scopes=overview.failed(dhcp.scope_view(), MOST_OF_A_KIND),
        full_scopes=[(dhcp.get_scope(scope_id), full[scope_id]) for scope_id in list(full)[:MOST_OF_A_KIND]],
        batch=display.describe(run, inspect=can(INSPECT_HOSTS)) if run and run.run_type == COLLECT else {"regions": []},
        full_count=len(full),
        # Nearly full scopes have lines of their own.
        findings=sum(count.open for kind, count in lists.counts(my_kinds()).items() if kind != "scope_full"),
        activity=audit.listing().page(PageRequest(page_size=MOST_OF_A_KIND)).items,
        tasks=task_lists.listing(REFRESH.name).page(PageRequest(page_size=MOST_OF_A_KIND)).items,
    )
