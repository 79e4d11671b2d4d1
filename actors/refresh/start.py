"""Starting a refresh. Each function adds its task to the caller's transaction, or refuses."""

import uuid
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from actors.broker import BULK, QUICK
from actors.engine.submit import submit
from actors.refresh import steps
from actors.refresh.work import REFRESH
from actors.sources import connect
from core import refresh
from core.errors import Conflict, Invalid
from core.messages import Phrase
from core.servers import DHCP, DNS
from core.settings import Settings
from db import audit, dhcp, dns, servers, settings, targets, tasks
from db.audit import Caller
from db.models.servers import Server
from db.models.tasks import Job, Task
from db.targets import Known
from db.tasks import NewUnit

UNKNOWN_TYPE = Phrase("invalid_refresh_type", "The type must be one of {choices}.")
REFRESH_RUNNING = Phrase("refresh_running", "This refresh is running already.")
AGENT_SYNCING = Phrase("agent_sync_running", "This agent is syncing. Try again when it has finished.")
TARGET_RUNNING = Phrase("refresh_target_running", "This zone or scope is being refreshed already.")


def refresh_fleet(task_type: str, caller: Caller | None, *, accept_empty: bool = False) -> Task:
    """A `caller` of None means that Netledger itself asks, which is not audited.

    Paused servers are left out. So are those with an interval of their own, unless a person asks.
    """
    if task_type not in refresh.FLEET_ROLES:
        raise Invalid(UNKNOWN_TYPE(choices=", ".join(refresh.FLEET_ROLES)), field="type")
    limits = settings.load()
    lock_key = "refresh:" + task_type.removeprefix("runtime.refresh.").replace(".", "-")
    task = new_task(task_type, lock_key, caller, limits, accept_empty=accept_empty)
    task.width = limits.runtime_sync_concurrency
    jobs = [
        whole_server_job(server, task)
        for server in servers.with_roles(refresh.FLEET_ROLES[task_type])
        if not server.paused and (caller or server.refresh_interval_minutes is None)
    ]
    submit(REFRESH, task, jobs, REFRESH_RUNNING())
    if caller:
        audit.record(caller, "System", "Queued refresh", task_type, taskId=task.id)
    return task


def sync_server(
    server_id: uuid.UUID, caller: Caller | None, *, accept_empty: bool = False, skip_health_check: bool = False
) -> Task:
    server = servers.get(server_id)
    task = new_task(
        refresh.SERVER,
        f"refresh:server:{server.id}",
        caller,
        settings.load(),
        accept_empty=accept_empty,
        skip_health_check=skip_health_check,
        offline_at_once=caller is not None,
        resource_id=str(server.id),
        resource_name=server.name,
    )
    submit(REFRESH, task, [whole_server_job(server, task)], AGENT_SYNCING())
    # Held from now, not from its start, so that the 202 is a promise.
    if not tasks.hold(task.jobs[0]):
        raise Conflict(AGENT_SYNCING())
    if caller:
        audit.record(caller, "Server", "Queued server sync", server.name, serverId=server.id, taskId=task.id)
    return task


def refresh_zone(zone_id: int, caller: Caller | None, *, accept_empty: bool = False) -> Task:
    zone = dns.get_zone(zone_id)
    task = _refresh_target(refresh.ZONE, zone, caller, accept_empty, reverse_zones=not zone["reverse"])
    if caller:
        detail = {"serverId": zone["server_id"], "zoneId": str(zone_id), "taskId": task.id}
        audit.record(caller, "DNS", "Queued DNS zone refresh", zone["name"], "success", **detail)
    return task


def refresh_scope(scope_id: int, caller: Caller | None, *, accept_empty: bool = False) -> Task:
    scope = dhcp.get_scope(scope_id)
    task = _refresh_target(refresh.SCOPE, scope, caller, accept_empty, describe=True)
    if caller:
        detail = {"serverId": scope["server_id"], "scopeId": str(scope_id), "taskId": task.id}
        audit.record(caller, "DHCP", "Queued DHCP scope refresh", scope["name"], "success", **detail)
    return task


def _refresh_target(task_type: str, view: Any, caller: Caller | None, accept_empty: bool, **params: bool) -> Task:
    server, limits = servers.get(view["server_id"]), settings.load()
    if tasks.is_held(server.id):
        raise Conflict(AGENT_SYNCING())
    (target,) = targets.known([view["id"]])
    kind = task_type.removeprefix("runtime.refresh.").replace(".", "-")
    task = new_task(
        task_type,
        f"refresh:{kind}:{server.id}:{target.name.lower()}",
        caller,
        limits,
        accept_empty=accept_empty,
        resource_id=str(target.id),
        resource_name=view["name"],
    )
    submit(REFRESH, task, [targets_job(server, task, [target], **params)], TARGET_RUNNING())
    return task


def whole_server_job(server: Server, task: Task) -> tuple[Job, list[NewUnit]]:
    return job_for(server, task, whole_server=True), [NewUnit(steps.CHECK)]


def targets_job(server: Server, task: Task, known: Sequence[Known], **flags: bool) -> tuple[Job, list[NewUnit]]:
    job = job_for(server, task, whole_server=False)
    job.time_limit = task.options["window_seconds"]
    if len(known) > 1:
        job.queue = BULK
    return job, [steps.read_unit(target, None, **flags) for target in known]


def job_for(server: Server, task: Task, *, whole_server: bool) -> Job:
    with closing(connect(server.keyless_endpoint)) as source:
        lanes = source.most_calls(server.concurrency or task.options["lanes"][server.role], whole_server=whole_server)
    queue = BULK if whole_server else QUICK
    return Job(resource=server.id, name=server.name, queue=queue, exclusive=whole_server, lanes=lanes)


def new_task(task_type: str, lock_key: str | None, caller: Caller | None, limits: Settings, **options: Any) -> Task:
    """A task keeps the settings that it began with."""
    defaults = {
        "skip_health_check": False,
        "offline_at_once": False,
        "connect_seconds": limits.agent_connection_timeout_seconds,
        "window_seconds": limits.agent_full_sync_timeout_seconds,
        "lanes": {DNS: limits.dns_record_concurrency, DHCP: limits.dhcp_scope_concurrency},
    }
    return Task(type=task_type, lock_key=lock_key, created_by=caller and caller.user_id, options=defaults | options)
