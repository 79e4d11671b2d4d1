"""Edits outlive their tasks: they say who made a change in history, and what became of each part of it."""

import uuid
from datetime import datetime
from typing import Any

import msgspec
from sqlalchemy import BigInteger, ForeignKey, Index, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column, relationship

from core.edits.changes import Change
from core.edits.effects import Effect
from core.messages import Message
from db.models.base import Base, SerialKey
from db.models.servers import Server
from db.models.snapshots import ROW_TABLES

QUEUED = "queued"
RUNNING = "running"
APPLIED = "applied"
# Nothing was sent.
REFUSED = "refused"
FAILED = "failed"
# It was sent, and the server has not been read since.
UNKNOWN = "unknown"

KINDS = {kind.kind: kind for kind in ROW_TABLES}


class Edit(Base):
    """What one user asked of one server."""

    __tablename__ = "edits"
    __table_args__ = (
        Index("edits_open_idx", "server_id", postgresql_where=text("start_at IS NOT NULL OR status = 'running'")),
        Index(None, "copy_of", postgresql_where=text("copy_of IS NOT NULL")),
        Index(None, "batch_id", postgresql_where=text("batch_id IS NOT NULL")),
    )

    id: Mapped[SerialKey]
    server_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(Server.id))
    action: Mapped[str]
    keys: Mapped[list[str]] = mapped_column(comment="Of its targets. Edits that share one run in turn")
    user_id: Mapped[uuid.UUID | None]
    username: Mapped[str]
    ip_address: Mapped[str | None]
    copy_of: Mapped[int | None] = mapped_column(BigInteger, comment="The same edit on the failover partner")
    undoes: Mapped[int | None] = mapped_column(BigInteger, comment="An entry of the change feed")
    bulk_id: Mapped[int | None] = mapped_column(BigInteger, comment="The bulk change that it is a row of")
    batch_id: Mapped[int | None] = mapped_column(BigInteger, comment="The first of the edits that share its turn")
    status: Mapped[str] = mapped_column(default=QUEUED)
    start_at: Mapped[datetime | None] = mapped_column(comment="When it next needs a task")
    turn: Mapped[int] = mapped_column(default=0, comment="Only the worker that last raised this may send")
    error: Mapped[Message | None]
    refusal: Mapped[dict[str, Any] | None] = mapped_column(comment="The HTTP status and details that go with the error")
    warnings: Mapped[list[Any]] = mapped_column(JSONB, default=list)
    created_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]

    steps: Mapped[list["Step"]] = relationship(order_by="Step.position", lazy="joined", passive_deletes=True)

    def warn(self, warning: Message) -> None:
        if warning.to_json() not in self.warnings:
            self.warnings = [*self.warnings, warning.to_json()]


class Step(Base):
    """One change of an edit.

    In the tables that `kind` names, it closed the period (`old_row_id`, until `old_until`) and opened the period
    (`new_row_id`, since `new_since`). Rows that went with it, such as a deleted zone's records or a reservation's
    lease, have its target and those times.
    """

    __tablename__ = "edit_steps"
    __table_args__ = (Index(None, "target_id", "sent_at"), Index(None, "old_until"), Index(None, "new_since"))

    edit_id: Mapped[int] = mapped_column(BigInteger, ForeignKey(Edit.id, ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    target: Mapped[str] = mapped_column(comment="The zone or scope, as its server calls it")
    target_id: Mapped[int | None] = mapped_column(BigInteger, comment="Null until a new zone or scope exists")
    kind: Mapped[str]
    old: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    new: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    side_effect: Mapped[bool] = mapped_column(comment="A PTR, whose failure is only a warning")
    effect: Mapped[str] = mapped_column(default=Effect.PENDING.value)
    error: Mapped[Message | None]
    sent_at: Mapped[datetime | None]
    old_row_id: Mapped[int | None] = mapped_column(BigInteger)
    old_until: Mapped[datetime | None]
    new_row_id: Mapped[int | None] = mapped_column(BigInteger)
    new_since: Mapped[datetime | None]

    @property
    def change(self) -> Change:
        old, new = (msgspec.convert(row, KINDS[self.kind]) if row else None for row in (self.old, self.new))
        return Change(old, new)


class DelayedRefresh(Base):
    """The one refresh that follows a target's edits, once they have paused."""

    __tablename__ = "delayed_refreshes"

    target_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    due_at: Mapped[datetime]
