"""What to tell someone about a refresh that they started. It is read from the task, so a lost event loses nothing."""

import uuid
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from flask import url_for

from actors.refresh import progress
from actors.refresh.detail import NOT_FOUND, task_detail
from core import refresh
from core.errors import NotFound
from core.messages import Message, Phrase
from db.models.tasks import ACTIVE, COMPLETED, FAILED, QUEUED, RUNNING, SKIPPED, Job, Task
from webapp.access import ANY_USER, can, current_user, requires
from webapp.pages.base import Pages
from webapp.pages.text import say

blueprint = Pages("toasts")

BY_STATUS = {
    RUNNING: Phrase("toast.running", "Syncing {agent}"),
    COMPLETED: Phrase("toast.completed", "{agent} is synced"),
    FAILED: Phrase("toast.failed", "{agent} failed: {reason}"),
    SKIPPED: progress.AGENT_SKIPPED,
}
COUNTED = Phrase("toast.counted", "[{done}/{total}] {message}")
ALL_SYNCED = Phrase("toast.all_synced", "All agents are synced")
SOME_FAILED = Phrase("toast.some_failed", "Full sync finished, {count} failed")
SOME_SKIPPED = Phrase("toast.some_skipped", "Full sync finished, {count} skipped")


class Toast(NamedTuple):
    key: str
    state: str
    message: Message


@blueprint.get("/tasks/<uid:task_id>/toasts")
@requires(ANY_USER)
def of_task(task_id: uuid.UUID) -> dict[str, Any]:
    task = task_detail(task_id).task
    if task.created_by != current_user().id:
        raise NotFound(NOT_FOUND())
    toasts = _of_fleet(task) if task.type in refresh.FLEET_ROLES else [_of_one(task)]
    return {
        "finished": task.status not in ACTIVE,
        "link": url_for("tasks_pages.task", task_id=task.id) if can("audit.read") else None,
        "toasts": [{"key": key, "state": state, "text": say(message)} for key, state, message in toasts],
    }


def _of_one(task: Task) -> Toast:
    (job,) = task.jobs
    state = RUNNING if task.status in ACTIVE else job.status
    return Toast(str(task.id), state, BY_STATUS[state](agent=task.options["resource_name"], reason=job.error))


def _of_fleet(task: Task) -> Iterator[Toast]:
    for position, job in enumerate(task.jobs, 1):
        if job.status != QUEUED:
            message = BY_STATUS[job.status](agent=job.name, reason=job.error)
            yield Toast(
                f"{task.id}-{job.id}", job.status, COUNTED(done=position, total=len(task.jobs), message=message)
            )
    if task.status not in ACTIVE:
        yield Toast(f"{task.id}-summary", *_summary(task.jobs))


def _summary(jobs: list[Job]) -> tuple[str, Message]:
    if not jobs:
        return SKIPPED, progress.NO_AGENTS()
    counts = Counter(job.status for job in jobs)
    state = next((status for status in (FAILED, SKIPPED) if counts[status]), COMPLETED)
    phrase = {FAILED: SOME_FAILED, SKIPPED: SOME_SKIPPED, COMPLETED: ALL_SYNCED}[state]
    return state, COUNTED(done=counts[COMPLETED], total=len(jobs), message=phrase(count=counts[state]))
