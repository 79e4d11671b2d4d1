"""Sums an edit up from its steps, however its task ended: its status, its audit entry and what must follow."""

from datetime import timedelta
from typing import Any

from core.dhcp import Scope
from core.edits.effects import DONE, Effect
from core.edits.wording import AUDIT_ACTIONS, FAILURES, api_fields, label, spelled
from core.errors import BadGateway, GatewayTimeout
from core.messages import Message, Phrase
from core.rows import Description
from core.servers import DNS
from db import audit, edits, events, notifications, settings, surroundings, tasks
from db.app import db
from db.audit import Caller
from db.models.edits import APPLIED, FAILED, REFUSED, UNKNOWN, Edit, Step
from db.models.servers import Server

NO_REASON = Phrase("edit.no_reason", "The server reported no error.")
BY_EFFECT = {
    Effect.PENDING: Phrase("edit.not_sent", "Nothing was sent. {reason}"),
    Effect.FAILED: Phrase("edit.failed", "The server did not make the change. {reason}"),
    Effect.PARTIAL: Phrase("edit.partial", "The server made only part of the change. Look at it again. {reason}"),
    Effect.RESTORED: Phrase("edit.restored", "The change failed midway, and the old value was put back. {reason}"),
    Effect.LOST: Phrase(
        "edit.lost", "The change failed midway, and this was lost and could not be put back: {old}. {reason}"
    ),
    Effect.SENT: Phrase(
        "outcome_unknown.unread", "The change was sent, but the server could not be read afterwards. {reason}"
    ),
}
PTR_TROUBLE = Phrase("edit.ptr_trouble", "The PTR record {record} in {zone}: {reason}")
ATTENTION_TITLE = Phrase("edit.attention_title", "An edit needs a look")
ATTENTION = Phrase("edit.attention", "{row} in {target} on {server}: {reason}")

NOTIFICATION = "edit"
GIVE_UP_AFTER = timedelta(days=1)
_AUDIT_RESULTS = {APPLIED: "success", REFUSED: "failed", FAILED: "failed", UNKNOWN: "unknown"}


def conclude(edit_id: int, failure: Message | None) -> None:
    edit = edits.lock(edit_id)
    server, now = db.session.get_one(Server, edit.server_id), tasks.clock()
    was_unknown = edit.finished_at is not None
    edit.turn, edit.finished_at = edit.turn + 1, now
    _sum_up(edit, failure)
    if edit.status == UNKNOWN and not server.deleted_at and now - edit.created_at < GIVE_UP_AFTER:
        # Each pause is as long as all before it, within bounds.
        edit.start_at = now + min(max(now - edit.created_at, timedelta(seconds=3)), timedelta(minutes=5))
    if (copy := edits.copy_of(edit.id)) and edit.status == APPLIED:
        copy.start_at = now
    elif copy and not edit.start_at:
        edits.discard(copy)
    if was_unknown and edit.status == UNKNOWN:
        return
    _audit(edit, server)
    _notify(edit, server)
    touched = [step.target_id for step in edit.steps if step.sent_at and step.target_id]
    edits.delay_refreshes(touched, settings.load().operation_refresh_delay_seconds)
    events.emit_updated()


def _sum_up(edit: Edit, failure: Message | None) -> None:
    undone = [step for step in edit.steps if step.effect not in DONE]
    if not (step := next((step for step in undone if not step.side_effect), None)):
        edit.status, edit.error, edit.refusal = APPLIED, None, None
        for ptr in undone:
            edit.warn(PTR_TROUBLE(record=label(ptr.change.row), zone=ptr.target, reason=_account(ptr, failure)))
    elif step.effect == Effect.SENT:
        edit.status, edit.error, edit.refusal = UNKNOWN, _account(step, failure), {"status": GatewayTimeout.status}
    elif step.effect == Effect.PENDING and edit.refusal:
        edit.status = REFUSED
    else:
        edit.status = REFUSED if step.effect == Effect.PENDING else FAILED
        edit.error = FAILURES[edit.action](reason=_account(step, failure))
        edit.refusal = {"status": BadGateway.status, "effect": step.effect}
        if step.effect == Effect.LOST and step.change.old:
            edit.refusal["lost"] = api_fields(step.change.old)


def _account(step: Step, failure: Message | None) -> Message:
    old = {"old": spelled(step.change.old)} if step.effect == Effect.LOST and step.change.old else {}
    return BY_EFFECT[Effect(step.effect)](reason=step.error or failure or NO_REASON(), **old)


def _audit(edit: Edit, server: Server) -> None:
    main, *others = edit.steps
    noun, name = "zone", main.target
    if server.role != DNS:
        row = main.change.row
        scopes = (
            [row]
            if isinstance(row, Description)
            else [h.row for h in surroundings.in_target(Scope, main.target_id or 0)]
        )
        noun, name = "scope", label(scopes[0]) if scopes else name
    detail: dict[str, Any] = {
        "serverId": server.id,
        "serverName": server.name,
        f"{noun}Id": main.target_id and str(main.target_id),
        f"{noun}Name": name,
        "editId": str(edit.id),
        "copyOf": edit.copy_of and str(edit.copy_of),
        "undoes": edit.undoes and str(edit.undoes),
        "bulkChangeId": edit.bulk_id and str(edit.bulk_id),
        **_step_detail(main),
        "related": [{"zoneName": step.target, **_step_detail(step)} for step in others],
        "error": edit.error and edit.error.error_code,
        "message": edit.error and edit.error.text(),
    }
    caller = Caller(edit.user_id, edit.username, edit.ip_address)
    entry = (server.role, AUDIT_ACTIONS[edit.action], label(main.change.row), _AUDIT_RESULTS[edit.status])
    audit.record(caller, *entry, **{name: value for name, value in detail.items() if value})


def _step_detail(step: Step) -> dict[str, Any]:
    sides = {"old": step.change.old, "new": step.change.new}
    return {"effect": step.effect} | {side: api_fields(row) for side, row in sides.items() if row}


def _notify(edit: Edit, server: Server) -> None:
    """Whoever asked may have stopped waiting, and must still learn of a loss or of a pair that now differs."""
    main = edit.steps[0]
    notifications.dismiss(NOTIFICATION, str(edit.id))
    if edit.error and (edit.copy_of or main.effect in (Effect.LOST, Effect.PARTIAL, Effect.SENT)):
        text = ATTENTION(row=label(main.change.row), target=main.target, server=server.name, reason=edit.error)
        level = "critical" if main.effect == Effect.LOST else "warning"
        details = {"serverId": server.id, "server": server.name, "target": main.target}
        notifications.notify(NOTIFICATION, str(edit.id), level, ATTENTION_TITLE(), text, **details)
