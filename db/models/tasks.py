"""Background work. A task has one job per outside system, and a job has units, which lanes claim."""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from core.messages import Message
from db.models.base import Base, Created, RandomKey, SerialKey, Updated

QUEUED = "queued"
RUNNING = "running"
COMPLETED = "completed"
FAILED = "failed"
SKIPPED = "skipped"
ACTIVE = (QUEUED, RUNNING)
# A unit that waits until the other units of its job have ended, however they end.
DEFERRED = "deferred"

IS_ACTIVE = text("status IN ('queued', 'running')")


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (Index("tasks_active_key", "lock_key", unique=True, postgresql_where=IS_ACTIVE),)

    id: Mapped[RandomKey]
    work: Mapped[str] = mapped_column(comment="Which code runs it")
    type: Mapped[str]
    status: Mapped[str] = mapped_column(default=QUEUED)
    lock_key: Mapped[str | None] = mapped_column(comment="Only one active task has this key")
    width: Mapped[int] = mapped_column(default=1, comment="Jobs that may run at once")
    options: Mapped[dict[str, Any]]
    cancelled: Mapped[bool] = mapped_column(default=False)
    created_by: Mapped[uuid.UUID | None]
    created_at: Mapped[Created] = mapped_column(index=True)
    updated_at: Mapped[Updated]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    jobs: Mapped[list["Job"]] = relationship(order_by="Job.id", lazy="selectin", passive_deletes=True)


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index("jobs_active_idx", "resource", "id", postgresql_where=IS_ACTIVE),)

    id: Mapped[SerialKey]
    task_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(Task.id, ondelete="CASCADE"), index=True)
    resource: Mapped[uuid.UUID] = mapped_column(comment="The outside system, whose lanes all its jobs share")
    name: Mapped[str]
    status: Mapped[str] = mapped_column(default=QUEUED)
    queue: Mapped[str]
    exclusive: Mapped[bool] = mapped_column(comment="Holds the resource, and is skipped if another job does")
    urgent: Mapped[bool] = mapped_column(default=False, comment="Any lane of the resource takes it next")
    lanes: Mapped[int]
    time_limit: Mapped[int | None] = mapped_column(comment="Seconds from its start")
    deadline_at: Mapped[datetime | None]
    subjects: Mapped[int] = mapped_column(default=0, comment="Units with a subject, counted when the job ends")
    error: Mapped[Message | None]
    updated_at: Mapped[Updated]


class Unit(Base):
    __tablename__ = "units"
    __table_args__ = (Index(None, "job_id", "status", "id"),)

    id: Mapped[SerialKey]
    job_id: Mapped[int] = mapped_column(BigInteger, ForeignKey(Job.id, ondelete="CASCADE"))
    step: Mapped[str]
    subject: Mapped[str] = mapped_column(comment="The zone or scope, for people; empty for the system as a whole")
    params: Mapped[dict[str, Any]]
    status: Mapped[str]
    token: Mapped[uuid.UUID | None] = mapped_column(comment="Of the lane that is running it")
    attempts: Mapped[int] = mapped_column(server_default="0")
    error: Mapped[Message | None]


class Lane(Base):
    """Permission for one call at a time to a resource. The primary key is what limits them across workers."""

    __tablename__ = "lanes"

    resource: Mapped[uuid.UUID] = mapped_column(primary_key=True)
    slot: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[uuid.UUID] = mapped_column(unique=True)
    lease_until: Mapped[datetime]


class Hold(Base):
    """The exclusive job that has a resource: for a server, the sync that is reading all of it."""

    __tablename__ = "holds"

    resource: Mapped[uuid.UUID] = mapped_column(primary_key=True)
    job_id: Mapped[int] = mapped_column(BigInteger, ForeignKey(Job.id, ondelete="CASCADE"))
