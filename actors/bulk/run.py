"""Applies a dry run. All that is known of it is in its rows and their edits, so any worker can take the next step."""

import uuid
from contextlib import suppress
from datetime import timedelta

from actors.bulk import stored_plans
from actors.duties import duty
from actors.edits.plans import Plan
from actors.edits.results import result_of
from actors.edits.submit import submit_batch
from actors.engine.leases import stopping
from actors.servers import DELETED
from core.bulk import outcomes
from core.bulk.outcomes import APPLIED, CANCELLED, CANCELLING, PLANNED, RUNNING, WAITING
from core.config import config
from core.edits.changes import VERBS
from core.errors import Conflict, Unavailable
from core.messages import Phrase
from core.times import now
from db import audit, bulk, edits, events
from db.app import after_commit, transaction
from db.audit import Caller
from db.models.bulk import BulkChange, BulkRow
from db.models.edits import REFUSED

STARTED = Phrase("bulk_change_started", "This dry run has been applied or cancelled already.")
EXPIRED = Phrase("bulk_change_expired", "This dry run is more than a day old. Upload the file again.")
HAS_PROBLEMS = Phrase(
    "bulk_change_has_problems", "Rows with a problem: {count}. Correct the file, or skip them with skipProblems."
)
NOTHING_TO_DO = Phrase("bulk_change_empty", "There is nothing to do.")
ENDED = Phrase("bulk_change_ended", "It has ended already.")
NEEDED_ROW = Phrase("bulk.needed_row", "Row {row} is about the same name or address, and was not applied.")

DRY_RUN_LASTS = timedelta(days=1)
LARGEST_BATCH = 100
# A partner takes its copies one by one, and a colleague's edit there waits behind them.
LARGEST_BATCH_WITH_COPIES = 10
AUDIT_ACTIONS = {"start": "Started bulk change", "cancel": "Cancelled bulk change", "end": "Finished bulk change"}


def apply(bulk_id: int, role: str, caller: Caller, *, skip_problems: bool) -> None:
    change = bulk.lock(bulk_id, role)
    if change.status != PLANNED:
        raise Conflict(STARTED())
    if now() - change.created_at > DRY_RUN_LASTS:
        raise Conflict(EXPIRED())
    if not skip_problems and (count := sum(change.verdicts.get(verdict, 0) for verdict in outcomes.PROBLEMS)):
        raise Conflict(HAS_PROBLEMS(count=count))
    if not any(verb in change.verdicts for verb in VERBS):
        raise Conflict(NOTHING_TO_DO())
    change.status, change.started_at = RUNNING, now()
    change.user_id, change.username, change.ip_address = caller
    bulk.queue_rows(bulk_id)
    _announce(change, caller, "start", verdicts=change.verdicts)
    after_commit(_advance, bulk_id, role)


def cancel(bulk_id: int, role: str, caller: Caller) -> None:
    """What has been sent is seen through."""
    change = bulk.lock(bulk_id, role)
    if change.finished_at:
        raise Conflict(ENDED())
    if change.status == PLANNED:
        change.status, change.finished_at = CANCELLED, now()
    else:
        change.status = CANCELLING
    _announce(change, caller, "cancel")
    after_commit(_advance, bulk_id, role)


@duty(every_seconds=0.5)
def advance_bulk_changes() -> None:
    with transaction():
        due = bulk.needing_attention()
    for bulk_id, role in due:
        _advance(bulk_id, role)


@duty(every_seconds=600)
def delete_old_bulk_changes() -> None:
    days = config().log_retention_days
    bulk.delete_old(now() - DRY_RUN_LASTS, now() - timedelta(days) if days > 0 else None, stopping.is_set)


def _advance(bulk_id: int, role: str) -> None:
    with transaction():
        change = bulk.lock(bulk_id, role)
        if news := bulk.rows_with_news(bulk_id):
            events.emit_updated()
        for row in news:
            _take_result(row)
        if change.status == CANCELLING:
            bulk.end_waiting_rows(bulk_id, CANCELLED)
        for server_id in bulk.idle_servers(bulk_id):
            # While the server syncs or Redis is down, the rows go on waiting.
            with suppress(Conflict, Unavailable):
                _submit_next(change, server_id)
        if change.status in outcomes.ACTIVE:
            _end_if_done(change)


def _take_result(row: BulkRow) -> None:
    if not row.edit_id or not edits.find(row.edit_id):
        # Its turn ended first. An edit that was sent is gone only when history has been trimmed.
        row.result, row.edit_id = WAITING if row.result == RUNNING else outcomes.FAILED, None
        return
    result = result_of(row.edit_id)
    row.result, row.message = result.edit.status, result.trouble
    if row.result == REFUSED:
        is_conflict = (result.edit.refusal or {}).get("status") == Conflict.status
        row.result = outcomes.CONFLICT if is_conflict else outcomes.FAILED
    said = row.warnings or []
    row.warnings = [*said, *(each.to_json() for each in result.warnings if each.to_json() not in said)] or None


def _submit_next(change: BulkChange, server_id: uuid.UUID) -> None:
    """A row that needs another of the same batch waits for a later one."""
    rows = bulk.waiting_rows(change.id, server_id, LARGEST_BATCH)
    results = bulk.results_of(change.id, {number for row in rows for number in row.needs or ()})
    ready: list[tuple[BulkRow, Plan]] = []
    for row in rows:
        unmet = [number for number in row.needs or () if results[number] != APPLIED]
        if failed := [number for number in unmet if results[number] not in (WAITING, RUNNING)]:
            row.result = results[row.number] = outcomes.SKIPPED
            row.message = NEEDED_ROW(row=failed[0])
        elif not (plan := stored_plans.load(row.plan)):
            row.result, row.message = outcomes.FAILED, DELETED()
        elif not unmet:
            ready.append((row, plan))
    if any(plan.copy for _, plan in ready):
        del ready[LARGEST_BATCH_WITH_COPIES:]
    if ready:
        edit_ids = submit_batch([plan for _, plan in ready], _owner(change), change.id)
        for (row, _), edit_id in zip(ready, edit_ids, strict=True):
            row.result, row.edit_id = RUNNING, edit_id


def _end_if_done(change: BulkChange) -> None:
    results = bulk.get(change.id, [change.role])["results"]
    if WAITING in results or RUNNING in results:
        return
    is_whole = results.keys() == {APPLIED}
    change.status = outcomes.COMPLETED if is_whole else CANCELLED if CANCELLED in results else outcomes.FAILED
    change.finished_at = now()
    _announce(change, _owner(change), "end", "success" if is_whole else "failed", results=results)


def _owner(change: BulkChange) -> Caller:
    return Caller(change.user_id, change.username, change.ip_address)


def _announce(change: BulkChange, caller: Caller, event: str, result: str = "success", **detail: object) -> None:
    audit.record(
        caller, change.role, AUDIT_ACTIONS[event], f"#{change.id}", result, bulkChangeId=str(change.id), **detail
    )
    events.emit_updated()
