"""How far a refresh has come, and which of its targets failed."""

import uuid
from dataclasses import dataclass
from typing import Any, NamedTuple

from actors.refresh import steps
from actors.refresh.work import REFRESH
from core.errors import NotFound
from core.messages import Message, Phrase
from db import tasks
from db.models.tasks import RUNNING, Task

NOT_FOUND = Phrase("task_not_found", "There is no such task.")


class FailedTarget(NamedTuple):
    server_id: uuid.UUID
    server_name: str
    target_id: int | None
    target: str
    error: Message | None


@dataclass
class TaskDetail:
    """Has the task's own attributes too. The total grows as servers list their targets."""

    task: Task
    total_targets: int
    finished_targets: int
    failed_targets: list[FailedTarget]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.task, name)


def task_detail(task_id: uuid.UUID) -> TaskDetail:
    task = tasks.get(task_id)
    if task is None or task.work != REFRESH.name:
        raise NotFound(NOT_FOUND())
    jobs = {job.id: job for job in task.jobs}
    ended = sum(job.subjects for job in task.jobs)
    running = tasks.unit_counts([job.id for job in task.jobs if job.status == RUNNING]).values()
    failures = [
        FailedTarget(
            jobs[unit.job_id].resource,
            jobs[unit.job_id].name,
            steps.target_of(unit.subject, unit.params).id if unit.step == steps.READ else None,
            unit.subject,
            unit.error,
        )
        for unit in tasks.failed_units(list(jobs))
    ]
    total, finished = (ended + sum(counts[key] for counts in running) for key in ("subjects", "subjects_ended"))
    return TaskDetail(task, total, finished, failures)
