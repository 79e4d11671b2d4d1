"""What collect and sync runs share: the fence around a region's commit, and how a run is summed up and announced."""

import logging
import uuid
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import TypeVar

from actors.duties import duty
from actors.engine.advance import advance_task
from actors.engine.work import Assignment, Outcome, Work
from actors.hosts.cleanup import clean_up
from core.hosts import summary
from core.hosts.summary import BLOCKED, FAILED, PENDING, Counts, Verdict
from core.messages import Message, Phrase
from db import events, tasks
from db.app import after_commit, transaction
from db.hosts import config, regions, runs
from db.models.host_runs import HostRun, RegionSnapshot
from db.models.tasks import ACTIVE, Job, Task, Unit

logger = logging.getLogger(__name__)

T = TypeVar("T")

TOO_LATE = Phrase("hosts.too_late", "The run's time ran out before this region was stored.")
SOURCE_CHANGED = Phrase("hosts.source_changed", "The region was deleted, or its source changed, during the run.")
CONFIG_CHANGED = Phrase("hosts.config_changed", "The settings changed during the run.")
EVENT_TEXTS = {
    "queued": Phrase("hosts.queued", "The host run is queued"),
    "running": Phrase("hosts.running", "The host run is running"),
    "progress": Phrase("hosts.progress", "A region of the host run has finished"),
    "success": Phrase("hosts.success", "The host run has finished"),
    "partial_success": Phrase("hosts.partial_success", "The host run succeeded in part"),
    "failed": Phrase("hosts.failed", "The host run failed"),
    "blocked": Phrase("hosts.blocked", "The host run has no region to read"),
    "timeout": Phrase("hosts.timeout", "The host run ran out of time"),
}

_TIMED_OUT = Verdict(FAILED, summary.RUN_TIMEOUT)


class HostWork(Work[T]):
    """Locks are taken in one order: the run's task, the unit, the region, the snapshot."""

    def __init__(self, run_type: str) -> None:
        super().__init__(f"hosts.{run_type}")
        self.run_type = run_type

    @abstractmethod
    def store(self, snapshot: RegionSnapshot, outcome: Outcome[T]) -> None:
        """Write what a unit found, and fill the snapshot in."""

    def is_superseded(self, snapshot: RegionSnapshot, source_version: int) -> bool:
        return snapshot.source_version != source_version

    def lock_parent(self, job: Assignment) -> None:
        runs.hold_open(job.task_id)

    def settle(self, job: Assignment, outcomes: Sequence[Outcome[T]]) -> None:
        (outcome,) = outcomes
        region = regions.find(job.resource, lock=True)
        if (snapshot := runs.open_snapshot(job.task_id, job.resource, lock=True)) is None:
            return
        snapshot.child_execution_id = execution_id(outcome.attempt.unit_id, outcome.attempt.number)
        run = runs.state(job.task_id)
        if run.seconds_left <= 0:
            runs.fill(snapshot, _TIMED_OUT, TOO_LATE())
        elif region is None or self.is_superseded(snapshot, region.source_version):
            runs.fill(snapshot, Verdict(BLOCKED, "COLLECT_EXECUTION_SUPERSEDED"), SOURCE_CHANGED())
        elif config.load().fences(self.run_type, run.config_version):
            runs.fill(snapshot, Verdict(BLOCKED, "CONFIG_CHANGED"), CONFIG_CHANGED())
        elif outcome.failure:
            runs.fill(snapshot, Verdict(FAILED, summary.CHILD_FAILED), outcome.failure)
        else:
            self.store(snapshot, outcome)

    def verdict(self, job: Job, failed: Sequence[Unit]) -> Message | None:
        return failed[0].error

    def announce(self, task: Task, changed: Job | None) -> None:
        """Events carry statuses and counts, and never error text or anything from a row."""
        if changed:
            if changed.status not in ACTIVE:
                self._emit(task, "progress", regionId=str(changed.resource), regionName=changed.name)
        elif task.status in ACTIVE:
            self._emit(task, task.status)
        else:
            run = _sum_up(task)
            self._emit(task, run.status, reasonCode=run.reason_code, summary=Counts(**run.summary).described())
            events.emit_updated(task.id)
            after_commit(clean_up)

    def _emit(self, task: Task, status: str, **fields: object) -> None:
        events.emit(self.name, status, EVENT_TEXTS[status](), task.id, **fields)


def execution_id(unit_id: int, attempt: int) -> str:
    return f"{unit_id}.{attempt}"


def _sum_up(task: Task) -> HostRun:
    """From the run's own snapshots alone. Any that is still open had its unit taken back at the deadline."""
    run = runs.get(task.id)
    for snapshot in run.snapshots:
        if snapshot.status == PENDING:
            runs.fill(snapshot, _TIMED_OUT, TOO_LATE())
    verdicts = [Verdict(snapshot.status, snapshot.reason_code) for snapshot in run.snapshots]
    run.status, run.reason_code = summary.run_verdict(run.run_type, verdicts)
    counts = Counts.total(snapshot.summary for snapshot in run.snapshots)
    run.summary, run.finished_at = asdict(counts), task.finished_at
    if counts.raw_dropped:
        logger.warning("Run %s dropped %d series of metrics that it did not ask for", run.id, counts.raw_dropped)
    return run


@duty(every_seconds=2)
def end_overdue_runs() -> None:
    with transaction():
        overdue = runs.overdue()
    for run_id in overdue:
        _end(run_id)


def _end(run_id: uuid.UUID) -> None:
    with transaction():
        if tasks.lock_active(run_id):
            runs.take_back_units(run_id)
    advance_task(run_id)
