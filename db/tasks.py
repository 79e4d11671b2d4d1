"""Tasks, their jobs and their units."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError

from core.messages import Message
from db.app import db, sql, to_json
from db.models.tasks import ACTIVE, DEFERRED, FAILED, QUEUED, Hold, Job, Task, Unit


class NewUnit(NamedTuple):
    step: str
    subject: str = ""
    params: Mapping[str, Any] = {}
    deferred: bool = False


def add(task: Task) -> bool:
    """False if an active task has the same lock key."""
    try:
        with db.session.begin_nested():
            db.session.add(task)
    except IntegrityError:
        return False
    return True


def add_units(units: Mapping[int, Sequence[NewUnit]]) -> None:
    """Add units, by job id. They are claimed in this order."""
    rows = [
        (job_id, unit.step, unit.subject, unit.params, DEFERRED if unit.deferred else QUEUED)
        for job_id, listed in units.items()
        for unit in listed
    ]
    sql(
        """INSERT INTO units (job_id, step, subject, params, status)
        SELECT (u ->> 0)::bigint, u ->> 1, u ->> 2, u -> 3, u ->> 4 FROM jsonb_array_elements(%(units)s) u""",
        units=to_json(rows),
    )


def get(task_id: uuid.UUID) -> Task | None:
    return db.session.get(Task, task_id)


def lock_active(task_id: uuid.UUID) -> Task | None:
    query = select(Task).where(Task.id == task_id, Task.status.in_(ACTIVE)).with_for_update(key_share=True)
    return db.session.scalar(query)


def newest(work: str, limit: int) -> Sequence[Task]:
    return db.session.scalars(select(Task).where(Task.work == work).order_by(Task.created_at.desc()).limit(limit)).all()


def hold(job: Job) -> bool:
    """Take the job's resource. False if another job has it."""
    sql("INSERT INTO holds VALUES (%(resource)s, %(job)s) ON CONFLICT DO NOTHING", resource=job.resource, job=job.id)
    return bool(sql("SELECT FROM holds WHERE resource = %(r)s AND job_id = %(j)s", r=job.resource, j=job.id).rowcount)


def let_go(job: Job) -> None:
    sql("DELETE FROM holds WHERE resource = %(resource)s AND job_id = %(job)s", resource=job.resource, job=job.id)


def is_held(resource: uuid.UUID) -> bool:
    return db.session.get(Hold, resource) is not None


def clock() -> datetime:
    """The database's time. Workers on several machines agree on nothing else."""
    moment: datetime = sql("SELECT clock_timestamp()").scalar_one()
    return moment


def set_lanes(job_id: int, lanes: int) -> None:
    sql("UPDATE jobs SET lanes = %(lanes)s WHERE id = %(id)s AND lanes <> %(lanes)s", id=job_id, lanes=lanes)


def start_time_limit(job_id: int, seconds: float) -> None:
    limit = timedelta(seconds=seconds)
    # `least` ignores null, and keeps the deadline that a cancellation has set.
    sql(
        "UPDATE jobs SET deadline_at = least(deadline_at, clock_timestamp() + %(limit)s) WHERE id = %(id)s",
        id=job_id,
        limit=limit,
    )


def unit_counts(job_ids: Sequence[int]) -> dict[int, dict[str, int]]:
    """By job: its units by status, and under `subjects` and `subjects_ended` those that have a subject."""
    counts: dict[int, dict[str, int]] = {job_id: {"subjects": 0, "subjects_ended": 0} for job_id in job_ids}
    rows = sql(
        """SELECT job_id, status, count(*), count(*) FILTER (WHERE subject <> '') FROM units
        WHERE job_id = ANY(%(ids)s) GROUP BY 1, 2""",
        ids=list(job_ids),
    )
    for job_id, status, units, subjects in rows:
        counts[job_id][status] = units
        counts[job_id]["subjects"] += subjects
        counts[job_id]["subjects_ended"] += 0 if status in (*ACTIVE, DEFERRED) else subjects
    return counts


def failed_units(job_ids: Sequence[int]) -> Sequence[Unit]:
    query = select(Unit).where(Unit.job_id.in_(job_ids), Unit.status == FAILED).order_by(Unit.id)
    return db.session.scalars(query).all()


def fail_queued(job_id: int, reason: Message, only: Sequence[int] | None = None) -> Sequence[Unit]:
    """End a job's units that no lane has, or only these of them."""
    chosen = select(Unit.id).where(Unit.job_id == job_id, Unit.status == QUEUED).with_for_update(skip_locked=True)
    if only is not None:
        chosen = chosen.where(Unit.id.in_(only))
    ending = update(Unit).where(Unit.id.in_(chosen)).values(status=FAILED, error=reason).returning(Unit)
    return db.session.scalars(ending).all()


def queue_deferred(job: Job) -> None:
    job.deadline_at = None
    db.session.execute(update(Unit).where(Unit.job_id == job.id, Unit.status == DEFERRED).values(status=QUEUED))


def job_and_task(job_id: int) -> tuple[Job, Task]:
    job, task = db.session.execute(select(Job, Task).join(Task).where(Job.id == job_id)).one()
    return job, task


def active_jobs(resource: uuid.UUID) -> list[tuple[Job, Task]]:
    query = select(Job, Task).join(Task).where(Job.resource == resource, Job.status.in_(ACTIVE))
    return [(job, task) for job, task in db.session.execute(query)]


def needing_attention(resource: uuid.UUID | None) -> list[uuid.UUID]:
    """Tasks that have a drained or overdue job on this resource. With None: on any, and tasks not yet started."""
    rows = sql(
        """SELECT task_id FROM jobs j WHERE status = 'running' AND (%(resource)s IS NULL OR resource = %(resource)s)
            AND (deadline_at <= clock_timestamp()
                OR NOT EXISTS (SELECT FROM units WHERE job_id = j.id AND status IN ('queued', 'running')))
        UNION SELECT id FROM tasks WHERE %(resource)s IS NULL AND status = 'queued'""",
        resource=resource,
    )
    return list(rows.scalars())


def drop_unneeded_units(most: int = 5000) -> None:
    """Once its job is summed up, a unit that did not fail says nothing that the job does not."""
    sql(
        """DELETE FROM units WHERE id = ANY(ARRAY(
            SELECT u.id FROM units u JOIN jobs j ON j.id = u.job_id
            WHERE u.status <> 'failed' AND j.status NOT IN ('queued', 'running')
                AND j.updated_at < now() - interval '5 seconds'
            LIMIT %(most)s FOR UPDATE OF u SKIP LOCKED))""",
        most=most,
    )
