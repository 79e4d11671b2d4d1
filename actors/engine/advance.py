"""Moves a task on: starts its jobs, sums up those whose units have ended, and ends it.

Everything here is worked out from the rows, under the task's lock, so it may run any number of times.
"""

import logging
import uuid
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from actors.broker import QUICK, send
from actors.engine.work import WORKS, Assignment, Attempt, Outcome
from core.logs import current_task
from core.messages import Message, Phrase
from db import lanes, tasks
from db.app import after_commit, transaction
from db.models.tasks import ACTIVE, COMPLETED, DEFERRED, FAILED, QUEUED, RUNNING, SKIPPED, Job, Task

logger = logging.getLogger(__name__)

OUT_OF_TIME = Phrase("out_of_time", "The time limit ran out before its turn came.")
CANCELLED = Phrase("cancelled", "The task was cancelled.")


def wake_task(task_id: uuid.UUID) -> None:
    send("advance_task", QUICK, str(task_id))


def wake_lanes(resources: Collection[uuid.UUID] | None) -> None:
    """Send a message for each lane that these resources, or all, could use now."""
    with transaction():
        wanted = lanes.wanted(resources)
    # Round-robin, so that every resource gets one thread before any gets a second.
    for turn in range(max((count for _, _, count in wanted), default=0)):
        for resource, queue, count in wanted:
            if turn < count:
                send("run_lane", queue, str(resource), queue)


def advance_task(task_id: uuid.UUID | str) -> None:
    with transaction():
        task = tasks.lock_active(uuid.UUID(str(task_id)))
        if task is None:
            return
        current_task.set(task.id)
        now = task.updated_at = tasks.clock()
        work = WORKS[task.work]
        if task.status == QUEUED:
            task.status, task.started_at = RUNNING, now
            after_commit(logger.info, "%s started", task.type)
            work.announce(task, None)
        ready = [*_sum_up_jobs(task, now), *_start_jobs(task, now)]
        if ready:
            after_commit(wake_lanes, tuple(job.resource for job in ready), first=True)
        if not any(job.status in ACTIVE for job in task.jobs):
            task.status = FAILED if any(job.status == FAILED for job in task.jobs) else COMPLETED
            task.finished_at = now
            after_commit(
                logger.info, "%s %s in %.2f s", task.type, task.status, (now - task.created_at).total_seconds()
            )
            work.announce(task, None)


def cancel(task: Task) -> None:
    """Make the time of a locked task run out now. What its units have stored stays."""
    task.cancelled, now = True, tasks.clock()
    for job in task.jobs:
        if job.status == RUNNING:
            job.deadline_at = now
    after_commit(advance_task, task.id)


def end_queued_units(job: Job, task: Task, reason: Message, only: Sequence[int] | None = None) -> None:
    """Fail a job's units that no lane is running, or only these of them."""
    now = tasks.clock()
    outcomes: list[Outcome[object]] = [
        Outcome(Attempt(unit.id, unit.step, unit.subject, unit.params, unit.attempts, now, None, False), failure=reason)
        for unit in tasks.fail_queued(job.id, reason, only)
    ]
    if outcomes:
        WORKS[task.work].settle(Assignment(job.id, task.id, job.resource, task.options), outcomes)


def _sum_up_jobs(task: Task, now: datetime) -> list[Job]:
    """Returns the jobs whose deferred units may now run."""
    running = [job for job in task.jobs if job.status == RUNNING]
    for job in running:
        if job.deadline_at and job.deadline_at <= now:
            end_queued_units(job, task, CANCELLED() if task.cancelled else OUT_OF_TIME())
    counts = tasks.unit_counts([job.id for job in running]) if running else {}
    resumed = []
    for job in running:
        units = counts[job.id]
        if QUEUED in units or RUNNING in units:
            continue
        if DEFERRED in units:
            tasks.queue_deferred(job)
            resumed.append(job)
            continue
        job.subjects = units["subjects"]
        job.error = WORKS[task.work].verdict(job, tasks.failed_units([job.id])) if FAILED in units else None
        job.status = FAILED if job.error else COMPLETED
        if job.exclusive:
            tasks.let_go(job)
        WORKS[task.work].announce(task, job)
    return resumed


def _start_jobs(task: Task, now: datetime) -> list[Job]:
    room = task.width - sum(job.status == RUNNING for job in task.jobs)
    started: list[Job] = []
    for job in task.jobs:
        if job.status != QUEUED or (len(started) >= room and not task.cancelled):
            continue
        if task.cancelled:
            end_queued_units(job, task, CANCELLED())
            job.status, job.error = FAILED, CANCELLED()
            tasks.let_go(job)
        elif job.exclusive and not tasks.hold(job):
            job.status = SKIPPED
        else:
            job.status = RUNNING
            job.deadline_at = now + timedelta(seconds=job.time_limit) if job.time_limit else None
            started.append(job)
        WORKS[task.work].announce(task, job)
    return started
