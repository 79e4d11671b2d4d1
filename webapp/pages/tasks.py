import uuid

from flask import render_template

from actors.refresh.detail import task_detail
from actors.refresh.work import REFRESH
from core.messages import Phrase
from db import audit, task_lists
from db.app import to_json
from db.models.tasks import ACTIVE
from webapp.access import requires
from webapp.api.audit import AuditQuery
from webapp.api.task_lists import TaskQuery
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import filters, listed

blueprint = Pages("tasks")
ENTRY = Entry(70, Phrase("page.tasks", "Tasks"), "list-check", "tasks_pages.tasks")

MOST_FAILURES = 500


@blueprint.get("/tasks")
@requires("audit.read")
def tasks() -> str:
    found = listed(task_lists.listing(REFRESH.name, **filters(TaskQuery)), "/api/tasks")
    running = {row.id: task_detail(row.id) for row in found.rows if row.status in ACTIVE}
    return render_template("tasks/tasks.html", tasks=found, running=running)


@blueprint.get("/tasks/<uid:task_id>")
@requires("audit.read")
def task(task_id: uuid.UUID) -> str:
    return render_template("tasks/task.html", task=task_detail(task_id), most=MOST_FAILURES)


@blueprint.get("/tasks/audit")
@requires("audit.read")
def audit_log() -> str:
    found = listed(audit.listing(**filters(AuditQuery)), "/api/audit")
    return render_template("tasks/audit.html", log=found, to_json=to_json)
