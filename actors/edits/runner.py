"""Runs one edit: read, confirm, note the intent, send, read back, and put back what was lost.

Each fact is committed as it is learned, so that another worker can finish the account. That one sends nothing again.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import groupby

from actors.edits.plans import require_able
from actors.edits.sight import Sight, is_of_target
from actors.engine.work import Assignment, Attempt
from actors.sources.base import Source, Stale
from actors.sources.deadline import within
from core.edits import conflicts
from core.edits.changes import CREATE, Change
from core.edits.effects import DONE, Effect, alike, effect_of, holds, in_its_place, made_by
from core.edits.wording import spelled
from core.errors import Conflict, Refusal, SourceFailure
from core.messages import Phrase
from core.rows import Row
from db import edits, servers, surroundings, tasks
from db.app import transaction
from db.models.edits import Edit, Step
from db.surroundings import Held

INTERRUPTED = Phrase("edit.interrupted", "Its worker stopped before it had finished.")
TOO_LATE = Phrase("edit.too_late", "It waited for its turn for over an hour.")
TARGET_GONE = Phrase("stale_value.target", "{target} is no longer on the server, so nothing was sent.")
HAS_NEWS = Phrase(
    "stale_value.news", "{target} holds {count} new or changed rows, so it was not deleted. Look at them first."
)
SPELLED_OTHERWISE = Phrase("edit.spelled_otherwise", "The server stored it as: {present}")
NOT_READ = Phrase("edit.not_read", "It was created, but could not be read: {reason}")

# Hanging up kills a modern agent's command midway, so a write gets far longer than anyone waits for it.
WRITE_SECONDS = 900
LONGEST_WAIT = timedelta(hours=1)
# After that, someone may well have dealt with the loss in another way.
RESTORE_WITHIN = timedelta(hours=1)


class Runner:
    def __init__(self, job: Assignment, source: Source) -> None:
        self._job = job
        self._source = source
        self._sight = Sight(job, source)
        self._turns: dict[int, int] = {}

    def __call__(self, attempt: Attempt) -> None:
        (edit,) = self._begin()
        if attempt.number > 1 or edit.turn > 1:
            for group in _by_target(edit.steps, Effect.SENT):
                self._read_back(group, acknowledged=())
            with self._journal(edit.id) as edit:
                # The PTR changes of an edit that went through were never sent, and are still due.
                if not all(step.side_effect or step.effect in DONE for step in edit.steps):
                    raise SourceFailure(INTERRUPTED())
        if attempt.began_at - edit.created_at > LONGEST_WAIT:
            raise SourceFailure(TOO_LATE())
        for group in _by_target(edit.steps, Effect.PENDING):
            if not self._run(group):
                return

    def _begin(self) -> list[Edit]:
        with transaction():
            taken = [edits.lock(edit_id) for edit_id in self._job.options["edits"]]
            for edit in taken:
                edit.turn = self._turns[edit.id] = edit.turn + 1
        if self._source.legacy is None:
            with within(self._job.options["window_seconds"]):
                self._source.check()
        return taken

    @contextmanager
    def _journal(self, edit_id: int) -> Iterator[Edit]:
        """A worker that was taken for dead gets no further than this."""
        with transaction():
            edit = edits.lock(edit_id)
            if edit.turn != self._turns[edit_id]:
                raise SourceFailure(INTERRUPTED())
            yield edit

    def _run(self, group: Sequence[Step]) -> bool:
        """Run the steps of one target. Returns whether to go on."""
        first = group[0]
        try:
            with transaction():
                server = servers.get(self._job.resource)
                for step in group:
                    require_able(server, self._source, step.target, step.change)
            self._sight.before(first.target, first.change)
            return self._send(self._confirm(group)) or first.side_effect
        except (Refusal, SourceFailure) as failure:
            self._note(group, failure)
            return first.side_effect

    def _note(self, steps: Sequence[Step], failure: Refusal | SourceFailure) -> None:
        for each in steps:
            with self._journal(each.edit_id) as edit:
                step = edit.steps[each.position]
                step.error = step.error or failure.message
                if isinstance(failure, Refusal) and not step.side_effect:
                    edit.error, edit.refusal = failure.message, {"status": failure.status, **failure.details}

    def _confirm(self, group: Sequence[Step]) -> list[Step]:
        """Check steps of one edit against what was just read. Returns those that must be sent."""
        with self._journal(group[0].edit_id) as edit:
            server, needed = servers.get(edit.server_id), []
            for step in (edit.steps[each.position] for each in group):
                change, around = step.change, self._around(step)
                rows = [held.row for held in around]
                if not rows and not is_of_target(change):
                    raise Conflict(TARGET_GONE(target=step.target), present=[])
                if (step.side_effect or edit.copy_of) and _is_so_already(change, rows, exactly=not step.side_effect):
                    step.effect = Effect.UNNEEDED
                    continue
                require_able(server, self._source, step.target, change)
                conflicts.check(change, rows, self._source.abilities)
                if edit.undoes and change.verb == CREATE and not step.side_effect:
                    conflicts.require_no_successor(change.row, [h.row for h in around if h.since > edit.created_at])
                if (
                    is_of_target(change)
                    and step.target_id
                    and (count := surroundings.count_newer(step.target_id, edit.created_at))
                ):
                    raise Conflict(HAS_NEWS(target=step.target, count=count))
                step.old_row_id = next(
                    (held.id for held in around if change.old and holds([held.row], change.old)), None
                )
                if change.old == change.new:
                    step.effect = Effect.UNNEEDED
                else:
                    needed.append(step)
        return needed

    def _send(self, steps: Iterable[Step]) -> bool:
        """Returns whether all were applied."""
        sent, acknowledged = [], []
        for step in steps:
            with self._journal(step.edit_id) as edit:
                noted = edit.steps[step.position]
                noted.effect, noted.sent_at = Effect.SENT, tasks.clock()
            sent.append(noted)
            try:
                self._apply(step.target, step.change)
            except Stale as failure:
                self._refuse_as_stale(sent.pop(), failure, sent)
                return False
            except SourceFailure as failure:
                with self._journal(step.edit_id) as edit:
                    edit.steps[step.position].error = failure.message
                break
            acknowledged.append(noted)
        return not sent or self._read_back(sent, acknowledged)

    def _refuse_as_stale(self, step: Step, failure: Stale, earlier: Sequence[Step]) -> None:
        """Someone came between the read and the write, and the server itself noticed."""
        with self._journal(step.edit_id) as edit:
            noted = edit.steps[step.position]
            noted.effect, noted.sent_at, noted.error = Effect.PENDING, None, failure.message
        self._sight.after(step.target, step.change)
        for each in earlier:
            self._judge(each, acknowledged=True)
        self._confirm([step])

    def _apply(self, target: str, change: Change) -> None:
        with within(WRITE_SECONDS):
            self._source.apply(target, change)

    def _read_back(self, sent: Sequence[Step], acknowledged: Collection[Step]) -> bool:
        first = sent[0]
        changes = [step.change for step in sent]
        is_sure = len(acknowledged) == len(sent) and not any(map(self._source.needs_read_back, changes))
        if not (is_sure and self._sight.assume(changes)):
            self._sight.after(first.target, first.change)
        effects = [self._judge(step, step in acknowledged) for step in sent]
        if is_of_target(first.change) and first.change.verb == CREATE:
            try:
                self._sight.read(first.target)
            except SourceFailure as failure:
                with self._journal(first.edit_id) as edit:
                    edit.warn(NOT_READ(reason=failure.message))
        return all(effect == Effect.APPLIED for effect in effects)

    def _judge(self, step: Step, acknowledged: bool) -> Effect:
        change = step.change
        with self._journal(step.edit_id) as edit:
            effect = effect_of(change, [held.row for held in self._around(step)], acknowledged=acknowledged)
            if effect == Effect.LOST and self._source.abilities.atomic:
                effect = Effect.FAILED
            if effect != Effect.LOST:
                return self._record(edit, step, effect)
            may_restore = self._may_restore(edit, step)
        if may_restore:
            with suppress(SourceFailure):
                self._apply(step.target, Change(None, change.old))
            self._sight.after(step.target, change)
        with self._journal(step.edit_id) as edit:
            rows = [held.row for held in self._around(step)]
            # A legacy agent may have finished the change after all.
            effect = effect_of(change, rows, acknowledged=acknowledged)
            is_back = effect != Effect.APPLIED and made_by(Change(None, change.old), rows)
            return self._record(edit, step, Effect.RESTORED if is_back else effect)

    def _may_restore(self, edit: Edit, step: Step) -> bool:
        if tasks.clock() - edit.created_at > RESTORE_WITHIN or edits.is_overtaken(edit, step.target_id):
            return False
        change, around = Change(None, step.change.old), self._around(step)
        rows = [held.row for held in around]
        assert step.sent_at
        try:
            # Someone may have given the name another value while the outcome was unknown.
            conflicts.require_no_successor(change.row, [held.row for held in around if held.since > step.sent_at])
            require_able(servers.get(edit.server_id), self._source, step.target, change)
            conflicts.check(change, rows, self._source.abilities)
        except Refusal:
            return False
        return bool(rows)

    def _record(self, edit: Edit, sent: Step, effect: Effect) -> Effect:
        """Note the effect, and the periods of history that the step closed and opened."""
        step, change, around = edit.steps[sent.position], sent.change, self._around(sent)
        step.effect = effect
        if effect == Effect.FAILED:
            return effect
        made = Change(None, change.old) if effect == Effect.RESTORED else change
        row = made_by(made, [held.row for held in around])
        if held := next((held for held in around if held.row == row), None):
            step.target_id, step.new_row_id, step.new_since = held.target_id, held.id, held.since
            if held.row != made.new and not step.side_effect:
                edit.warn(SPELLED_OTHERWISE(present=spelled(held.row)))
        if step.old_row_id and step.target_id:
            step.old_until = surroundings.closed_at(step.kind, step.target_id, step.old_row_id, edit.created_at)
        return effect

    def _around(self, step: Step) -> list[Held[Row]]:
        return surroundings.around(self._job.resource, step.target_id, step.change)


def _by_target(steps: Sequence[Step], effect: Effect) -> list[list[Step]]:
    chosen = (step for step in steps if step.effect == effect)
    return [list(group) for _, group in groupby(chosen, lambda step: (step.target, step.side_effect))]


def _is_so_already(change: Change, rows: Sequence[Row], *, exactly: bool) -> bool:
    if change.new is None:
        return not any(alike(change.row, row) for row in rows) and not (exactly and in_its_place(change.row, rows))
    return change.new in rows if exactly else any(alike(change.new, row) for row in rows)
