"""Forgetting the distant past. An answer that loses its evidence must become unknown, never wrong."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta

from sqlalchemy import any_, exists, func, select

from db.models.changes import LoggedChange
from db.models.edits import Edit
from db.models.hosts import HostPeriod
from db.models.snapshots import ROW_TABLES, Target, TargetReads
from db.retention import delete_in_batches


def trim_history(before: datetime, stop: Callable[[], bool] = bool) -> None:
    """Whole UTC days go, so a little more than was asked for stays."""
    day = before.astimezone(UTC).date()
    cutoff = datetime.combine(day, time.min, UTC)
    every_target = any_(func.array(select(Target.id).scalar_subquery()))
    delete_in_batches(TargetReads.__table__, TargetReads.target_id == every_target, TargetReads.day < day, stop=stop)

    # A read that outlived the rows that it showed would say that it had found nothing.
    has_old_reads = exists().where(TargetReads.target_id == Target.id, TargetReads.day < day).correlate(Target)
    trimmed = any_(func.array(select(Target.id).where(~has_old_reads).scalar_subquery()))
    for _, history in ROW_TABLES.values():
        delete_in_batches(history, history.c.target_id == trimmed, history.c.until < cutoff, stop=stop)

    delete_in_batches(LoggedChange.__table__, LoggedChange.read_at < cutoff, stop=stop)
    # Later than the changes that they explain, which a slow read may have shown after the edit ended.
    delete_in_batches(Edit.__table__, Edit.finished_at < cutoff - timedelta(days=7), Edit.start_at.is_(None), stop=stop)
    delete_in_batches(HostPeriod.__table__, HostPeriod.ended_at < cutoff, stop=stop)
