"""A plan as JSON, so that what is submitted is what the dry run showed."""

import uuid
from collections.abc import Mapping
from typing import Any

import msgspec

from actors.edits.plans import Plan, PlannedStep
from core.edits.changes import Change
from db import servers
from db.models.edits import KINDS


def dump(plan: Plan) -> dict[str, Any]:
    steps = [[target, target_id, change.old, change.new, aside] for target, target_id, change, aside in plan.steps]
    server = {"server_id": plan.server.id, "server_name": plan.server.name}
    return {**server, "action": plan.action, "steps": steps, "copy": plan.copy and dump(plan.copy)}


def steps_of(stored: Mapping[str, Any]) -> tuple[PlannedStep, ...]:
    kind = KINDS[stored["action"].partition(".")[0]]
    return tuple(
        PlannedStep(target, target_id, Change(*(row and msgspec.convert(row, kind) for row in (old, new))), aside)
        for target, target_id, old, new, aside in stored["steps"]
    )


def load(stored: Mapping[str, Any] | None) -> Plan | None:
    """None if its server has been deleted."""
    if not stored or not (server := servers.find(uuid.UUID(stored["server_id"]))):
        return None
    return Plan(server, stored["action"], steps_of(stored), copy=load(stored["copy"]))
