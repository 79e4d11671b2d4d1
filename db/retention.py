"""Deleting old rows without long locks or one huge transaction."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import ColumnElement, FromClause, Text, any_, cast, delete, exists, func, literal_column, select

from db.app import db, transaction
from db.models.audit import AuditEntry
from db.models.notifications import Notification
from db.models.servers import Server
from db.models.tasks import ACTIVE, Task
from db.models.webhooks import Delivery

BATCH_ROWS = 2000


def delete_in_batches(
    table: FromClause, *conditions: ColumnElement[bool], rows: int = BATCH_ROWS, stop: Callable[[], bool] = bool
) -> int:
    """Delete what matches, `rows` to a transaction, until none is left or `stop` says so. Returns how many.

    Call it outside a transaction, with conditions that an index serves. Any number of workers may do so at once.
    """
    address: ColumnElement[str] = literal_column("ctid")
    batch = select(address).select_from(table).where(*conditions).limit(rows).with_for_update(skip_locked=True)
    statement = delete(table).where(address == any_(func.array(batch.correlate(None).scalar_subquery())))  # type: ignore[arg-type]
    total, deleted = 0, rows
    while deleted == rows and not stop():
        with transaction():
            deleted = db.session.connection().execute(statement).rowcount
        total += deleted
    return total


def delete_logs(before: datetime, stop: Callable[[], bool]) -> None:
    """Tasks, audit entries, deliveries and notifications. Unfinished tasks stay, as do alerts of present outages."""
    # Each task takes its jobs and its failed units with it.
    delete_in_batches(Task.__table__, Task.created_at < before, Task.status.not_in(ACTIVE), rows=100, stop=stop)
    delete_in_batches(AuditEntry.__table__, AuditEntry.ts < before, stop=stop)
    delete_in_batches(Delivery.__table__, Delivery.created_at < before, stop=stop)
    is_present_outage = Notification.dismissed_at.is_(None) & exists().where(
        Server.alerted, cast(Server.id, Text) == Notification.source_id
    )
    delete_in_batches(Notification.__table__, Notification.created_at < before, ~is_present_outage, stop=stop)
