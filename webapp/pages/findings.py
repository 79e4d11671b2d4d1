from flask import render_template

from core.findings import KINDS
from core.messages import Phrase
from db.findings import lists, passes
from webapp.access import ANY_USER, can, requires
from webapp.api.findings import DISMISSING, FindingQuery, my_kinds, worded
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import filters, listed

blueprint = Pages("findings")
ENTRY = Entry(55, Phrase("page.findings", "Findings"), "exclamation-diamond", "findings_pages.findings")


@blueprint.get("/findings")
@requires(ANY_USER)
def findings() -> str:
    kinds, chosen = my_kinds(), filters(FindingQuery)
    return render_template(
        "findings/findings.html",
        findings=listed(lists.listing(kinds, **chosen), "/api/findings"),
        state=chosen["state"],
        counts=lists.counts(kinds),
        kinds={kind: KINDS[kind].title for kind in kinds},
        last_pass=passes.last_pass(),
        may_dismiss=can(DISMISSING),
        worded=worded,
    )
