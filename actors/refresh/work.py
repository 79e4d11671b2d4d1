"""Refreshes, as the engine sees them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from actors.engine.work import Assignment, Outcome, Work
from actors.refresh import progress
from actors.refresh.reader import Reader
from actors.refresh.steps import Found
from actors.refresh.store import store
from actors.servers import connected
from core.messages import Message, Phrase
from db.models.tasks import Job, Task, Unit

TARGETS_FAILED = Phrase("targets_failed", "{failed} of {total} could not be refreshed. {target}: {reason}")


class Refresh(Work[Found]):
    @contextmanager
    def open(self, job: Assignment) -> Iterator[Reader]:
        with connected(job.resource) as (server, source):
            yield Reader(job, source, server.concurrency or job.options["lanes"][server.role])

    def settle(self, job: Assignment, outcomes: Sequence[Outcome[Found]]) -> None:
        store(job, outcomes)

    def verdict(self, job: Job, failed: Sequence[Unit]) -> Message | None:
        first = failed[0]
        if not first.subject or job.subjects == 1:
            return first.error
        count = sum(bool(unit.subject) for unit in failed)
        return TARGETS_FAILED(failed=count, total=job.subjects, target=first.subject, reason=first.error)

    def announce(self, task: Task, changed: Job | None) -> None:
        progress.announce(task, changed)


REFRESH = Refresh("refresh")
