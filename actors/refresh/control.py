"""Cancelling a refresh, and retrying what failed in one. Both run in the caller's transaction."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence

from actors.engine.advance import cancel
from actors.engine.submit import submit
from actors.refresh.detail import FailedTarget, task_detail
from actors.refresh.start import REFRESH_RUNNING, new_task, targets_job, whole_server_job
from actors.refresh.work import REFRESH
from core.errors import Conflict
from core.messages import Phrase
from core.servers import DHCP
from db import audit, servers, settings, targets, tasks
from db.audit import Caller
from db.models.tasks import ACTIVE, Job, Task
from db.tasks import NewUnit

ENDED = Phrase("task_ended", "This task has ended already.")
NOTHING_FAILED = Phrase("nothing_to_retry", "This task has no failed target that still exists.")


def cancel_refresh(task_id: uuid.UUID, caller: Caller) -> Task:
    task = tasks.lock_active(task_id)
    # Also what refuses an id that is no refresh's.
    task_detail(task_id)
    if task is None:
        raise Conflict(ENDED())
    cancel(task)
    audit.record(caller, "System", "Cancelled refresh", task.type, taskId=task.id)
    return task


def retry_refresh(task_id: uuid.UUID, caller: Caller, *, accept_empty: bool) -> Task:
    earlier = task_detail(task_id)
    if earlier.status in ACTIVE:
        raise Conflict(REFRESH_RUNNING())
    naming = {name: value for name, value in earlier.options.items() if name.startswith("resource_")}
    task = new_task(earlier.type, earlier.lock_key, caller, settings.load(), accept_empty=accept_empty, **naming)
    task.width = earlier.width
    if not (jobs := list(_jobs_over(earlier.failed_targets, task))):
        raise Conflict(NOTHING_FAILED())
    submit(REFRESH, task, jobs, REFRESH_RUNNING())
    audit.record(caller, "System", "Retried refresh", task.type, taskId=task.id, retriedTaskId=task_id)
    return task


def _jobs_over(failures: Sequence[FailedTarget], task: Task) -> Iterator[tuple[Job, list[NewUnit]]]:
    target_ids = defaultdict(list)
    for failure in failures:
        target_ids[failure.server_id].append(failure.target_id)
    for server in filter(None, map(servers.find, target_ids)):
        if None in target_ids[server.id]:
            yield whole_server_job(server, task)
        elif known := targets.known([*filter(None, target_ids[server.id])]):
            yield targets_job(server, task, known, describe=server.role == DHCP)
