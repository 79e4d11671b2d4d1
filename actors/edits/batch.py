"""Runs many edits in one turn, so that a large zone is read once for all of them and not once for each.

Each is still confirmed, sent, judged and audited by itself, and one that is refused does not stop the others.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from math import inf
from operator import attrgetter

from actors.edits.runner import LONGEST_WAIT, Runner
from actors.engine.work import Attempt
from core.edits.changes import DELETE
from core.edits.effects import DONE, Effect
from core.errors import Refusal, SourceFailure
from db import bulk, edits
from db.app import transaction
from db.models.edits import Edit, Step

# A read confirms changes for this long, or for as long as it took if that is longer.
SENDING_SECONDS = 5


class BatchRunner(Runner):
    _stop_at = inf
    _has_tried = False

    def __call__(self, attempt: Attempt) -> None:
        leader, *_ = self._begin()
        for group in self._groups(lambda _edit, step: step.effect == Effect.SENT):
            self._read_back(group, acknowledged=())
        # A turn that comes too late to put a loss back sends nothing, and its rows get another.
        if attempt.began_at - leader.created_at < LONGEST_WAIT:
            for group in self._groups(lambda _edit, step: _is_untried(step) and not step.side_effect):
                self._run_together(group, lambda: self._may_go_on(leader, attempt))
        # A failure ends a run of steps, and PTR changes cannot wait for a later turn.
        while groups := self._groups(lambda edit, step: _is_untried(step) and edit.steps[0].effect in DONE):
            for group in groups:
                self._run_together(group, lambda: True)

    def _groups(self, is_wanted: Callable[[Edit, Step], bool]) -> list[list[Step]]:
        """By target. New PTR records come before old ones go, as in a single edit."""
        with transaction():
            batch = [edits.lock(edit_id) for edit_id in self._turns]
        steps = [step for edit in batch for step in edit.steps if is_wanted(edit, step)]
        steps.sort(key=lambda step: (step.side_effect and step.change.verb == DELETE, step.target))
        return [list(group) for _, group in groupby(steps, attrgetter("target"))]

    def _may_go_on(self, leader: Edit, attempt: Attempt) -> bool:
        """A turn gives way to a colleague, but only once it has done something, so that neither starves."""
        if time.monotonic() > self._stop_at or (attempt.unwanted and attempt.unwanted.is_set()):
            return False
        with transaction():
            if bulk.is_cancelled(leader.bulk_id):
                return False
            return not (self._has_tried and edits.is_anyone_waiting(leader.server_id))

    def _run_together(self, group: Sequence[Step], may_go_on: Callable[[], bool]) -> None:
        if not may_go_on():
            return
        began = time.monotonic()
        try:
            self._sight.before(group[0].target, group[0].change)
        except SourceFailure as failure:
            self._note(group, failure)
            return
        read_at = time.monotonic()
        self._stop_at = min(self._stop_at, read_at + max(SENDING_SECONDS, read_at - began))
        confirmed: list[Step] = []

        def confirm_each() -> Iterator[Step]:
            for step in group:
                if not may_go_on():
                    return
                self._has_tried = True
                try:
                    needed = self._confirm([step])
                except Refusal as refusal:
                    self._note([step], refusal)
                else:
                    confirmed.extend(needed)
                    yield from needed

        try:
            self._send(confirm_each())
        except Refusal as refusal:
            self._note(confirmed[-1:], refusal)
        except SourceFailure as failure:
            if not confirmed:
                raise
            self._note(confirmed, failure)


def drop_untried(edit_ids: Sequence[int]) -> list[int]:
    """Delete the edits that the turn did not get to. Returns the others."""
    tried = []
    for edit in map(edits.lock, edit_ids):
        if not _is_untried(edit.steps[0]):
            tried.append(edit.id)
            continue
        if copy := edits.copy_of(edit.id):
            edits.discard(copy)
        edits.discard(edit)
    return tried


def _is_untried(step: Step) -> bool:
    return step.effect == Effect.PENDING and step.error is None
