"""Takes up what a crash, an outage or a lost message left. Any number of workers may do so at once."""

import itertools

from actors.broker import has_backlog
from actors.duties import duty
from actors.engine.advance import advance_task, end_queued_units, wake_lanes
from actors.engine.work import WORKS
from core.messages import Phrase
from db import lanes, tasks
from db.app import transaction
from db.events import send_to_redis

WORKER_LOST = Phrase("worker_lost", "Its worker stopped or lost the database {attempts} times while working on it.")

_sweeps = itertools.count()


@duty(every_seconds=2)
def recover() -> None:
    _requeue_lost_units()
    with transaction():
        task_ids = tasks.needing_attention(None)
        tasks.drop_unneeded_units()
    for task_id in task_ids:
        advance_task(task_id)
    # Behind a backlog a message is more likely waiting than lost, and repeating it would only lengthen the queue.
    if not has_backlog() or next(_sweeps) % 10 == 0:
        wake_lanes(None)
    send_to_redis()


def _requeue_lost_units() -> None:
    with transaction():
        lanes.expire()
        for unit in lanes.requeue_orphans():
            job, task = tasks.job_and_task(unit.job_id)
            if unit.attempts >= WORKS[task.work].most_attempts:
                end_queued_units(job, task, WORKER_LOST(attempts=unit.attempts), only=[unit.id])
