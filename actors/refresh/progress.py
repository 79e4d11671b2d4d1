"""A refresh task's payload and events. The payload is worked out from the task's jobs, never stored."""

from collections import Counter
from datetime import datetime
from typing import Any

from actors.engine.advance import CANCELLED
from core import refresh
from core.config import config
from core.messages import Message, Phrase
from db import events
from db.models.tasks import ACTIVE, COMPLETED, FAILED, QUEUED, RUNNING, SKIPPED, Job, Task

STATUS_TEXTS = {
    QUEUED: Phrase("refresh.queued", "The refresh is queued"),
    RUNNING: Phrase("refresh.running", "The refresh is running"),
    COMPLETED: Phrase("refresh.completed", "The refresh has finished"),
    FAILED: Phrase("refresh.failed", "The refresh failed"),
}
NO_AGENTS = Phrase("refresh.no_agents", "There is no agent to sync")
SUMMARY = Phrase("refresh.summary", "Refresh finished: {synced}/{total} synced, {failed} failed")
SUMMARY_WITH_SKIPPED = Phrase("refresh.summary_skipped", "{summary}, {skipped} skipped")
AGENT_SKIPPED = Phrase("refresh.agent_skipped", "{agent} is already syncing, so it was skipped")

_RESOURCE_TYPES = {refresh.SERVER: "server", refresh.ZONE: "dns.zone", refresh.SCOPE: "dhcp.scope"}


def announce(task: Task, changed: Job | None) -> None:
    is_fleet = task.type in refresh.FLEET_ROLES
    if changed and not is_fleet:
        return
    status = "progress" if changed else "success" if task.status == COMPLETED else task.status
    fields: dict[str, Any] = {"createdBy": str(task.created_by or "")}
    if is_fleet and status not in ACTIVE:
        fields["payload"] = payload(task, changed)
    events.emit(task.type, status, _message(task), task.id, **fields)
    if task.status == COMPLETED:
        events.emit_updated(task.id)


def payload(task: Task, changed: Job | None = None, language: str | None = None) -> dict[str, Any]:
    """`changed` is the job that a progress event is about."""
    fields: dict[str, Any] = {"message": _message(task).text(language)}
    if task.type not in refresh.FLEET_ROLES:
        (job,) = task.jobs
        fields |= {
            "resourceType": _RESOURCE_TYPES[task.type],
            "resourceId": task.options["resource_id"],
            "resourceName": task.options["resource_name"],
            "serverId": str(job.resource),
            "serverName": job.name,
        }
        return fields | ({"error": job.error.text(language)} if job.error else {})
    if task.started_at is None:
        return fields
    counts = Counter(job.status for job in task.jobs)
    results = [_agent(job, language) for job in task.jobs if job.status not in ACTIVE]
    fields |= {
        "resourceType": "runtime",
        "startedAt": _local(task.started_at),
        "totalAgents": len(task.jobs),
        "startedAgents": len(task.jobs) - counts[QUEUED],
        "syncedAgents": counts[COMPLETED],
        "skippedAgents": counts[SKIPPED],
        "failedAgents": counts[FAILED],
        "agentResults": results or None,
    }
    optional = {
        "finishedAt": task.finished_at and _local(task.finished_at),
        "warn": "; ".join(result["warn"] for result in results if "warn" in result),
        "error": task.status == FAILED and "; ".join(f"{r['name']}: {r['error']}" for r in results if "error" in r),
        "agentEvent": changed and _agent(changed, language),
        "currentAgent": changed and changed.status == RUNNING and changed.name,
    }
    return fields | {name: value for name, value in optional.items() if value}


def _message(task: Task) -> Message:
    if task.cancelled and task.status == FAILED:
        return CANCELLED()
    if task.status in ACTIVE or task.type not in refresh.FLEET_ROLES:
        return STATUS_TEXTS[task.status]()
    if not task.jobs:
        return NO_AGENTS()
    counts = Counter(job.status for job in task.jobs)
    summary = SUMMARY(synced=counts[COMPLETED], total=len(task.jobs), failed=counts[FAILED])
    return SUMMARY_WITH_SKIPPED(summary=summary, skipped=counts[SKIPPED]) if counts[SKIPPED] else summary


def _agent(job: Job, language: str | None) -> dict[str, str]:
    agent = {"id": str(job.resource), "name": job.name, "status": job.status}
    if job.error:
        agent["error"] = job.error.text(language)
    if job.status == SKIPPED:
        agent["warn"] = AGENT_SKIPPED(agent=job.name).text(language)
    return agent


def _local(moment: datetime) -> str:
    return moment.astimezone(config().timezone).strftime("%Y-%m-%d %H:%M:%S")
