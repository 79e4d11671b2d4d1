"""Statements that remove the rows of older batches, and in time the batches themselves."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from db.app import sql

# Finished runs `r` that a newer one of their type has replaced.
_REPLACED = """r.finished_at IS NOT NULL AND EXISTS (
    SELECT FROM host_runs n WHERE n.run_type = r.run_type AND (n.finished_at, n.id) > (r.finished_at, r.id))"""


def mark_replaced() -> None:
    sql(
        f"""UPDATE region_snapshots SET cleanup_status = 'pending' WHERE id IN (
            SELECT s.id FROM region_snapshots s JOIN host_runs r ON r.id = s.run_id
            WHERE s.cleanup_status = 'retained' AND {_REPLACED} FOR UPDATE OF s SKIP LOCKED)"""
    )


def waiting(most: int) -> Sequence[int]:
    """Those that keep failing come last, so that they hold up no others."""
    due = sql(
        """SELECT id FROM region_snapshots WHERE cleanup_status IN ('pending', 'failed')
        ORDER BY cleanup_failures, id LIMIT %(most)s""",
        most=most,
    )
    return due.scalars().all()


def drop_rows(snapshot_id: int) -> bool:
    """False if another worker has done so, or is doing so."""
    claimed = sql(
        """UPDATE region_snapshots SET cleanup_status = 'summary_only' WHERE id = (
            SELECT id FROM region_snapshots WHERE id = %(id)s AND cleanup_status IN ('pending', 'failed')
            FOR UPDATE SKIP LOCKED)""",
        id=snapshot_id,
    )
    if claimed.rowcount:
        sql("SET LOCAL lock_timeout = '2s'; DELETE FROM snapshot_rows WHERE snapshot_id = %(id)s", id=snapshot_id)
    return bool(claimed.rowcount)


def mark_failed(snapshot_id: int) -> None:
    sql(
        """UPDATE region_snapshots SET cleanup_status = 'failed', cleanup_failures = cleanup_failures + 1
        WHERE id = %(id)s AND cleanup_status IN ('pending', 'failed')""",
        id=snapshot_id,
    )


def backlog() -> Counter[str]:
    """Snapshots by clean-up status."""
    found = sql("SELECT cleanup_status FROM region_snapshots WHERE cleanup_status IN ('pending', 'failed')")
    return Counter(found.scalars())


def drop_old_runs(age: timedelta, most: int) -> None:
    sql(
        f"""WITH gone AS (DELETE FROM host_runs WHERE id IN (
            SELECT id FROM host_runs r WHERE started_at < now() - %(age)s AND {_REPLACED}
                AND NOT EXISTS (SELECT FROM region_snapshots WHERE run_id = r.id AND cleanup_status <> 'summary_only')
            LIMIT %(most)s FOR UPDATE SKIP LOCKED) RETURNING id)
        DELETE FROM tasks WHERE id IN (SELECT id FROM gone)""",
        age=age,
        most=most,
    )
