"""Refreshes, as the engine sees them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from actors.engine.work import Assignment, Outcome, Work
from actors.refresh import progress
from actors.refresh.reader import Reader
from actors.refresh.steps import Finding
from actors.refresh.store import store
from actors.servers import DELETED
from actors.sources import connect
from core.errors import SourceFailure
from core.messages import Message, Phrase
from db import servers
from db.app import transaction
from db.models.tasks import Job, Task, Unit

TARGETS_FAILED = Phrase("targets_failed", "{failed} of {total} could not be refreshed. {target}: {reason}")


class Refresh(Work[Finding]):
    @contextmanager
    def open(self, job: Assignment) -> Iterator[Reader]:
        with transaction():
            server = servers.find(job.resource)
        if server is None:
            raise SourceFailure(DELETED())
        with closing(connect(server.endpoint)) as source:
            yield Reader(job, source, server.concurrency or job.options["lanes"][server.role])

    def settle(self, job: Assignment, outcomes: Sequence[Outcome[Finding]]) -> None:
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
