"""Storing a plan as an edit."""

import msgspec

from actors.edits.plans import Plan
from actors.edits.work import start_edits
from actors.engine.submit import REDIS_DOWN
from actors.refresh.start import AGENT_SYNCING
from core.errors import Conflict, Unavailable
from db import audit, edits, tasks
from db.app import after_commit
from db.audit import Caller
from db.models.edits import Edit, Step
from db.runtime.client import is_reachable


def submit(plan: Plan, caller: Caller) -> int:
    """Add the edit to the current transaction. Once that commits, it runs whether or not anyone waits for it."""
    if tasks.is_held(plan.server.id):
        raise Conflict(AGENT_SYNCING())
    if not is_reachable():
        raise Unavailable(REDIS_DOWN())
    edit = _stored(plan, caller, None)
    edit.start_at = edit.created_at
    if plan.copy:
        _stored(plan.copy, caller, edit.id)
    after_commit(start_edits)
    # The worker writes its entry, however it ends.
    after_commit(audit.note_recorded)
    return edit.id


def _stored(plan: Plan, caller: Caller, copy_of: int | None) -> Edit:
    edit = Edit(server_id=plan.server.id, action=plan.action, copy_of=copy_of, created_at=tasks.clock())
    edit.user_id, edit.username, edit.ip_address = caller.user_id, caller.username, caller.ip_address
    edit.keys = sorted({step.target.lower() for step in plan.steps})
    edit.warnings = [warning.to_json() for warning in plan.warnings]
    for position, (target, target_id, change, side_effect) in enumerate(plan.steps):
        step = Step(position=position, target=target, target_id=target_id, side_effect=side_effect)
        step.kind, (step.old, step.new) = change.row.kind, msgspec.to_builtins((change.old, change.new))
        edit.steps.append(step)
    edits.hasten_read_backs(edit)
    edits.add(edit)
    return edit
