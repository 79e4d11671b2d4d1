"""Runs and their snapshots."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import RowMapping, func, select

from core.errors import NotFound
from core.hosts.config import COLLECT
from core.hosts.summary import BLOCKED, FAILED, PENDING, Counts, Verdict
from core.messages import Message, Phrase
from db.app import db, sql
from db.models.host_runs import HostRun, RegionSnapshot
from db.paging import Listing

NOT_FOUND = Phrase("run_not_found", "There is no such run.")


def get(run_id: uuid.UUID) -> HostRun:
    if run := db.session.get(HostRun, run_id, populate_existing=True):
        return run
    raise NotFound(NOT_FOUND())


def with_snapshots(listed: Sequence[RowMapping]) -> list[HostRun]:
    run_ids = [row["id"] for row in listed]
    runs = {run.id: run for run in db.session.scalars(select(HostRun).where(HostRun.id.in_(run_ids)))}
    return [runs[run_id] for run_id in run_ids]


def newest_complete(run_type: str) -> HostRun | None:
    """Whether it succeeded or not."""
    finished = select(HostRun).where(HostRun.run_type == run_type, HostRun.finished_at.is_not(None))
    return db.session.scalar(finished.order_by(HostRun.finished_at.desc(), HostRun.id.desc()).limit(1))


# SQL for the regions that the newest complete collect run could not read.
UNREAD_REGIONS = f"""(SELECT region_id FROM region_snapshots WHERE status IN ('{FAILED}', '{BLOCKED}') AND run_id = (
    SELECT id FROM host_runs WHERE run_type = '{COLLECT}' AND finished_at IS NOT NULL
    ORDER BY finished_at DESC, id DESC LIMIT 1))"""


def last_finished_at(run_type: str) -> datetime | None:
    return db.session.scalar(select(func.max(HostRun.finished_at)).where(HostRun.run_type == run_type))


def listing(run_type: str | None = None) -> Listing:
    return Listing(
        select(HostRun.__table__).where(*([HostRun.run_type == run_type] if run_type else [])),
        HostRun.id,
        searched=[HostRun.run_type, HostRun.status, HostRun.reason_code],
        sorts={"-started_at": [HostRun.started_at], "status": [HostRun.status]},
    )


def overdue() -> Sequence[uuid.UUID]:
    late = select(HostRun.id).where(HostRun.finished_at.is_(None), HostRun.deadline_at <= func.clock_timestamp())
    return db.session.scalars(late).all()


def hold_open(run_id: uuid.UUID) -> None:
    """Keep the run from ending until this transaction does. Its regions can all do so at once."""
    sql("SELECT FROM tasks WHERE id = %(id)s FOR SHARE", id=run_id)


def state(run_id: uuid.UUID) -> Any:
    """`config_version`, and `seconds_left`, which is not above 0 once the run has ended or is overdue."""
    return sql(
        """SELECT config_version, CASE WHEN finished_at IS NULL
            THEN extract(epoch FROM deadline_at - clock_timestamp())::float ELSE 0 END AS seconds_left
        FROM host_runs WHERE id = %(id)s""",
        id=run_id,
    ).one()


def take_back_units(run_id: uuid.UUID) -> None:
    """End all the run's work, so that a lane which still has some of it fails its fence."""
    sql(
        """UPDATE units SET status = 'failed', token = NULL
        WHERE job_id IN (SELECT id FROM jobs WHERE task_id = %(id)s) AND status IN ('queued', 'running');
        UPDATE jobs SET status = 'failed', updated_at = now()
        WHERE task_id = %(id)s AND status IN ('queued', 'running')""",
        id=run_id,
    )


def open_snapshot(run_id: uuid.UUID, region_id: uuid.UUID, *, lock: bool = False) -> RegionSnapshot | None:
    """None once it has been filled in."""
    query = select(RegionSnapshot).filter_by(run_id=run_id, region_id=region_id, status=PENDING)
    return db.session.scalar(query.with_for_update() if lock else query)


def fill(snapshot: RegionSnapshot, verdict: Verdict, error: Message | None, counts: Counts | None = None) -> None:
    snapshot.status, snapshot.reason_code = verdict
    snapshot.error, snapshot.summary = error, asdict(counts) if counts else {}
