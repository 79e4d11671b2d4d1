from flask import render_template

from actors.refresh.work import REFRESH
from actors.status import read_status
from core.messages import Phrase
from webapp.access import requires
from webapp.pages.base import Entry, Pages

blueprint = Pages("status")
ENTRY = Entry(85, Phrase("page.status", "System"), "activity", "status_pages.status")


@blueprint.get("/status")
@requires("audit.read")
def status() -> str:
    return render_template("status/status.html", state=read_status(), work_with_pages=REFRESH.name)
