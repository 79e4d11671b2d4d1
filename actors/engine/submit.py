"""Adding a task."""

from collections.abc import Sequence
from typing import Any

from actors.engine.advance import wake_task
from actors.engine.work import Work
from core.errors import Conflict, Unavailable
from core.messages import Message, Phrase
from db import tasks
from db.app import after_commit
from db.models.tasks import Job, Task
from db.runtime.client import is_reachable
from db.tasks import NewUnit

REDIS_DOWN = Phrase("runtime_lock_unavailable", "Redis cannot be reached, so no new work can start.")


def submit(work: Work[Any], task: Task, jobs: Sequence[tuple[Job, Sequence[NewUnit]]], if_running: Message) -> None:
    """Add the task to the current transaction. Refuses with `if_running` while another has its lock key."""
    if not is_reachable():
        raise Unavailable(REDIS_DOWN())
    task.work = work.name
    task.jobs = [job for job, _ in jobs]
    if not tasks.add(task):
        raise Conflict(if_running)
    tasks.add_units({job.id: units for job, units in jobs})
    after_commit(wake_task, task.id)
    work.announce(task, None)
