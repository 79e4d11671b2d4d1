"""A lane makes one call at a time to one resource: claim, perform, commit and claim again, until nothing is left."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

from actors.engine.advance import advance_task, wake_lanes
from actors.engine.leases import Lease, kept, stopping
from actors.engine.work import WORKS, Assignment, Attempt, Outcome, Work
from core.config import config
from core.errors import Abandoned, SourceFailure
from core.logs import current_task
from core.messages import Phrase
from db import lanes, tasks
from db.app import first_line, is_outage, transaction

logger = logging.getLogger(__name__)

INTERNAL_ERROR = Phrase("internal_error", "Netledger met an error of its own ({error}). The log has the details.")
NOT_STORED = Phrase("not_stored", "PostgreSQL could not store what was read: {error}")

# Quick units share a commit. Slow ones do not, so that lanes finish together and a crash loses little.
BATCH_SECONDS = 0.1
LARGEST_BATCH = 24


class LeaseLost(Exception):
    """Recovery has given the lane's units to another."""


class NotStored(Exception):
    """Storing failed, and would fail again."""


def run_lane(resource: str, queue: str) -> None:
    Lane(uuid.UUID(resource), queue).run()


class Lane:
    def __init__(self, resource: uuid.UUID, queue: str) -> None:
        self.lease = Lease(resource)
        self.queue = queue
        self.batch_size = 1
        self.skipped: list[int] = []
        # The database's time at the last claim, and this process's.
        self.claimed: tuple[datetime, float]

    def run(self) -> None:
        with transaction():
            if stopping.is_set() or lanes.take(self.lease.resource, self.queue, self.lease.token) is None:
                return
            claimed = self._claim()
        with kept(self.lease):
            try:
                while claimed:
                    claimed = self._serve_job(claimed)
                    self._move_on()
            except LeaseLost:
                logger.warning("A lane of %s lost its lease, and its results were dropped", self.lease.resource)
                with transaction():
                    lanes.release(self.lease.token)

    def _serve_job(self, claimed: list[Any]) -> list[Any]:
        """Work through one job's units. Returns those claimed of another job, if any."""
        first = claimed[0]
        current_task.set(first.task_id)
        work = WORKS[first.work]
        job = Assignment(first.job_id, first.task_id, self.lease.resource, first.options)
        with ExitStack() as stack:
            opened: list[Callable[[Attempt], Any]] = []

            def perform(attempt: Attempt) -> Any:
                # Opened here, so that a failure to open is the unit's failure.
                if not opened:
                    opened.append(stack.enter_context(work.open(job)))
                return opened[0](attempt)

            while claimed and claimed[0].job_id == job.job_id:
                claimed = self._commit(work, job, self._perform_batch(perform, claimed))
        return claimed

    def _perform_batch(self, perform: Callable[[Attempt], Any], claimed: list[Any]) -> list[Outcome[Any]]:
        began = self.lease.busy_since = time.monotonic()
        self.lease.unstarted.extend(claimed[1:])
        outcomes = []
        with suppress(Abandoned):
            for unit in chain(claimed[:1], self.lease.drain()):
                outcomes.append(self._perform(perform, unit))
                if time.monotonic() - began > 2 * BATCH_SECONDS or self.lease.unwanted.is_set():
                    break
        # Whether or not the keeper got to hand some back, none may stay claimed.
        self.skipped = [unit.id for unit in claimed[len(outcomes) :]]
        self.lease.unstarted.clear()
        each = (time.monotonic() - began) / max(1, len(outcomes))
        self.batch_size = max(1, min(LARGEST_BATCH, int(BATCH_SECONDS / each)))
        return outcomes

    def _perform(self, perform: Callable[[Attempt], Any], unit: Any) -> Outcome[Any]:
        now = self.claimed[0] + timedelta(seconds=time.monotonic() - self.claimed[1])
        seconds_left = unit.deadline_at and (unit.deadline_at - now).total_seconds()
        attempt = Attempt(
            unit.id,
            unit.step,
            unit.subject,
            unit.params,
            unit.attempts,
            now,
            seconds_left,
            unwanted=self.lease.unwanted,
        )
        try:
            return Outcome(attempt, perform(attempt))
        except SourceFailure as failure:
            logger.info("Step %s of %r failed: %s", unit.step, unit.subject, failure.message.code)
            return Outcome(attempt, failure=failure.message)
        except Abandoned:
            self.lease.unwanted.set()
            raise
        except Exception as error:
            if is_outage(error):
                raise
            logger.exception("Step %s failed", unit.step)
            return Outcome(attempt, failure=INTERNAL_ERROR(error=type(error).__name__))

    def _commit(self, work: Work[Any], job: Assignment, outcomes: Sequence[Outcome[Any]]) -> list[Any]:
        """Store the outcomes and claim the next units. One that cannot be stored fails alone."""
        try:
            return self._commit_through_outage(work, job, outcomes, claim=True)
        except NotStored:
            for outcome in outcomes:
                try:
                    self._commit_through_outage(work, job, [outcome], claim=False)
                except NotStored as error:
                    logger.exception("Step %s could not be stored", outcome.attempt.step)
                    failed: Outcome[Any] = Outcome(outcome.attempt, failure=NOT_STORED(error=str(error)))
                    self._commit_through_outage(work, job, [failed], claim=False)
            return self._commit_through_outage(work, job, [], claim=True)

    def _commit_through_outage(
        self, work: Work[Any], job: Assignment, outcomes: Sequence[Outcome[Any]], *, claim: bool
    ) -> list[Any]:
        """A database that is back within the lease costs no second call to the outside."""
        give_up_at = time.monotonic() + config().lease_seconds
        while True:
            try:
                with transaction():
                    work.lock_parent(job)
                    if not lanes.finish(self.lease.token, {each.attempt.unit_id: each.failure for each in outcomes}):
                        raise LeaseLost
                    if outcomes:
                        work.settle(job, outcomes)
                    return self._claim() if claim else []
            except LeaseLost:
                raise
            except Exception as error:
                if not is_outage(error):
                    raise NotStored(first_line(error)) from error
                if time.monotonic() > give_up_at or stopping.wait(0.25):
                    raise

    def _claim(self) -> list[Any]:
        """Claim the next units, or give the slot up."""
        if self.skipped:
            lanes.hand_back(self.lease.token, self.skipped)
        stop = stopping.is_set() or self.lease.unwanted.is_set()
        claimed = [] if stop else lanes.claim(self.lease.token, self.queue, self.batch_size)
        if claimed:
            self.claimed = (claimed[0].claimed_at, time.monotonic())
        else:
            lanes.release(self.lease.token)
        return claimed

    def _move_on(self) -> None:
        """After the commit, so that of two lanes that finish together at least one sees that both have."""
        with transaction():
            task_ids = tasks.needing_attention(self.lease.resource)
        for task_id in task_ids:
            advance_task(task_id)
        # A message that came while this lane had the last slot was dropped.
        wake_lanes((self.lease.resource,))
