"""Edits, as the engine sees them. Each, or each batch, gets a task of one unit when its turn comes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from actors.duties import duty
from actors.edits.batch import BatchRunner, drop_untried
from actors.edits.conclusion import conclude
from actors.edits.runner import Runner
from actors.engine.submit import submit
from actors.engine.work import Assignment, Outcome, Work
from actors.refresh.start import AGENT_SYNCING, job_for, new_task
from actors.servers import connected
from core.messages import Message
from db import edits, settings
from db.app import after_commit, db, transaction
from db.models.edits import RUNNING, Edit
from db.models.servers import Server
from db.models.tasks import Job, Task, Unit
from db.runtime.client import is_reachable
from db.tasks import NewUnit


class Editing(Work[None]):
    @contextmanager
    def open(self, job: Assignment) -> Iterator[Runner]:
        with connected(job.resource) as (_, source):
            yield (BatchRunner if job.options["is_batch"] else Runner)(job, source)

    def settle(self, job: Assignment, outcomes: Sequence[Outcome[None]]) -> None:
        (outcome,) = outcomes
        edit_ids = job.options["edits"]
        for edit_id in drop_untried(edit_ids) if job.options["is_batch"] and not outcome.failure else edit_ids:
            conclude(edit_id, outcome.failure)
        after_commit(start_edits, first=True)

    def verdict(self, job: Job, failed: Sequence[Unit]) -> Message | None:
        return failed[0].error

    def announce(self, task: Task, changed: Job | None) -> None:
        """The snapshot's changes are announced, and the task is not."""


EDIT = Editing("edit")


@duty(every_seconds=1)
def start_edits() -> None:
    if not is_reachable():
        return
    with transaction():
        for edit in edits.next_in_turn():
            _start(edit)


def _start(edit: Edit) -> None:
    sharing = edits.sharing_turn_of(edit)
    for each in sharing:
        each.status, each.start_at = RUNNING, None
    options = {"edits": [each.id for each in sharing], "is_batch": bool(edit.batch_id and not edit.finished_at)}
    task = new_task(edit.action, None, None, settings.load(), accept_empty=False, **options)
    job = job_for(db.session.get_one(Server, edit.server_id), task, whole_server=False)
    job.urgent = True
    submit(EDIT, task, [(job, [NewUnit(edit.action)])], AGENT_SYNCING())
