"""Storing a plan as an edit."""

from collections.abc import Sequence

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
    (edit,) = _queued([plan], caller, None)
    # The worker writes its entry, however it ends.
    after_commit(audit.note_recorded)
    return edit.id


def submit_batch(plans: Sequence[Plan], caller: Caller, bulk_id: int) -> list[int]:
    """Edits of one server, no two about one row, that share a turn and its reads.

    Those that the turn has no time for are deleted, unsent, and may be submitted again.
    """
    batch = _queued(plans, caller, bulk_id)
    batch[0].keys = sorted({key for edit in batch for key in edit.keys})
    for edit in batch:
        edit.batch_id = batch[0].id
    return [edit.id for edit in batch]


def _queued(plans: Sequence[Plan], caller: Caller, bulk_id: int | None) -> list[Edit]:
    if tasks.is_held(plans[0].server.id):
        raise Conflict(AGENT_SYNCING())
    if not is_reachable():
        raise Unavailable(REDIS_DOWN())
    queued = [_stored(plan, caller, bulk_id=bulk_id, undoes=plan.undoes) for plan in plans]
    queued[0].start_at = queued[0].created_at
    for plan, edit in zip(plans, queued, strict=True):
        if plan.copy:
            _stored(plan.copy, caller, bulk_id=bulk_id, undoes=plan.undoes, copy_of=edit.id)
    after_commit(start_edits)
    return queued


def _stored(plan: Plan, caller: Caller, **links: int | None) -> Edit:
    edit = Edit(server_id=plan.server.id, action=plan.action, created_at=tasks.clock(), **links)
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
