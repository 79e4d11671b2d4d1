"""Starting a run, and changing the settings that runs follow."""

import uuid
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from actors.broker import BULK
from actors.engine.submit import submit
from actors.hosts.collect import COLLECTION
from actors.hosts.sync import NODE_SYNC
from core.hosts.config import COLLECT, shares
from core.hosts.summary import BLOCKED, RUNNING, Verdict
from core.messages import Phrase
from db import audit, events, tasks
from db.app import db, transaction
from db.audit import Caller
from db.hosts import config, regions, runs
from db.models.host_runs import HostRun, RegionSnapshot
from db.models.tasks import Job, Task
from db.tasks import NewUnit

RUN_ACTIVE = Phrase("run_already_active", "A collect or sync run is active. Try again when it has finished.")
NO_SOURCE = Phrase("hosts.no_source", "The region has no source. Enter the URL of its Prometheus-compatible server.")

RUN_TIME = timedelta(minutes=30)
# Leaves threads for refreshes, however many sources hang.
REGIONS_AT_ONCE = 6


def start_run(run_type: str, caller: Caller | None) -> HostRun:
    """Adds the run to the current transaction, with every region's snapshot and quotas."""
    settings, listed, now = config.load(), regions.oldest_first(), tasks.clock()
    run = HostRun(id=uuid.uuid4(), run_type=run_type, status=RUNNING, config_version=settings.version, snapshots=[])
    run.started_at, run.deadline_at = now, now + RUN_TIME
    quotas = shares(settings.row_limit, len(listed)), shares(settings.byte_limit, len(listed))
    jobs = []
    for region, row_quota, byte_quota in zip(listed, *quotas, strict=True):
        snapshot = RegionSnapshot(region_id=region.id, region_name=region.name, source_version=region.source_version)
        snapshot.row_quota, snapshot.byte_quota = row_quota, byte_quota
        run.snapshots.append(snapshot)
        if run_type == COLLECT and not region.source_url:
            runs.fill(snapshot, Verdict(BLOCKED, "NO_ACCESS_POINT"), NO_SOURCE())
        else:
            job = Job(resource=region.id, name=region.name, queue=BULK, exclusive=False, lanes=1)
            jobs.append((job, [NewUnit(run_type, region.name)]))

    work = COLLECTION if run_type == COLLECT else NODE_SYNC
    task = Task(id=run.id, type=work.name, lock_key="hosts:run", width=REGIONS_AT_ONCE)
    task.options, task.created_by = {"window_seconds": settings.window_seconds}, caller.user_id if caller else None
    submit(work, task, jobs, RUN_ACTIVE())
    db.session.add(run)
    if caller:
        audit.record(caller, "Hosts", f"Queued host {run_type}", work.name, taskId=run.id)
    return run


def configure(changes: Mapping[str, Any], caller: Caller) -> None:
    with transaction():
        settings = config.change(**changes)
        audit.record(caller, "Hosts", "Updated host settings", f"version {settings.version}", **changes)
        events.emit_updated()
