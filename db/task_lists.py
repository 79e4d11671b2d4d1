"""Tasks, as pages list them."""

import uuid
from typing import Any

from sqlalchemy import Function, func, select

from db.app import db
from db.models.accounts import User
from db.models.tasks import ACTIVE, COMPLETED, FAILED, SKIPPED, Job, Task
from db.paging import Listing

_RECENT_TASKS = 200
_RESOURCE_NAME = Task.options["resource_name"].as_string()


def listing(work: str, status: str = "") -> Listing:
    view = select(
        *Task.__table__.c["id", "type", "status", "cancelled", "created_at", "started_at", "finished_at"],
        _RESOURCE_NAME.label("resource_name"),
        User.username,
        _of_jobs(func.count()).label("total_agents"),
        *(_of_jobs(func.count(), Job.status == end).label(f"{end}_agents") for end in (COMPLETED, FAILED, SKIPPED)),
        _of_jobs(Job.name, Job.status == FAILED).label("failed_agent"),
        _of_jobs(Job.error, Job.status == FAILED).label("error"),
    ).outerjoin_from(Task, User, User.id == Task.created_by)
    return Listing(
        view.where(Task.work == work, *([Task.status == status] if status else [])),
        Task.id,
        searched=[Task.type, _RESOURCE_NAME, User.username],
        sorts={"-createdAt": [Task.created_at], "type": [Task.type], "status": [Task.status]},
    )


def _of_jobs(column: Any, *conditions: Any) -> Any:
    """A count over the task's jobs, or a column of the first of them."""
    query = select(column).where(Job.task_id == Task.id, *conditions)
    return (query if isinstance(column, Function) else query.order_by(Job.id).limit(1)).scalar_subquery()


def active_subjects(work: str) -> set[str]:
    """The server, zone or scope of each active task or, for one that covers many, its type."""
    subject = func.coalesce(Task.options["resource_id"].as_string(), Task.type)
    return set(db.session.scalars(select(subject).where(Task.work == work, Task.status.in_(ACTIVE))))


def failed_syncs(work: str) -> dict[uuid.UUID, Job]:
    """By server: its last whole read, if that failed. Only the newest tasks are looked at."""
    recent = select(Task.id).where(Task.work == work).order_by(Task.created_at.desc()).limit(_RECENT_TASKS)
    ended = select(func.max(Job.id)).where(Job.task_id.in_(recent), Job.exclusive, Job.status.in_((COMPLETED, FAILED)))
    failed = select(Job).where(Job.id.in_(ended.group_by(Job.resource)), Job.status == FAILED)
    return {job.resource: job for job in db.session.scalars(failed)}
