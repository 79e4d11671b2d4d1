"""The reads around an edit. They are believed and stored as a refresh's are, and the edit then goes by the snapshot."""

from collections.abc import Sequence
from dataclasses import replace

from actors.engine.work import Assignment
from actors.refresh.reader import Reader
from actors.refresh.steps import Gone
from actors.refresh.store import remove_gone, store_listing, warn_of_mass_removal
from actors.servers import DELETED
from actors.sources.base import Source
from actors.sources.deadline import within
from core.edits.changes import DELETE, UPDATE, Change
from core.errors import SourceFailure
from core.messages import Phrase
from core.rows import Content, Description
from db import servers, surroundings, targets, tasks
from db.app import transaction
from db.targets import Read

OVERTAKEN = Phrase("edit.read_overtaken", "A refresh changed the snapshot during each read. Try again.")


def is_of_target(change: Change) -> bool:
    """Whether it creates or deletes a whole zone or scope."""
    return isinstance(change.row, Description) and change.verb != UPDATE


class Sight:
    """Each method raises `SourceFailure` if the server gave no answer that can be trusted."""

    def __init__(self, job: Assignment, source: Source) -> None:
        self._job = job
        self._source = source
        source.is_editing = True
        self._last: Read | None = None

    def before(self, target: str, change: Change) -> None:
        if not is_of_target(change):
            self.read(target)
            return
        self._list(None)
        if change.verb != DELETE:
            return
        try:
            self.read(target)
        except SourceFailure:
            # A zone that is known to be broken must still be possible to delete.
            with transaction():
                if surroundings.was_readable(self._job.resource, target):
                    raise

    def after(self, target: str, change: Change) -> None:
        if is_of_target(change):
            self._list(target.lower() if change.verb == DELETE else None)
        else:
            self.read(target)

    def read(self, name: str) -> None:
        for _ in range(3):
            with transaction():
                place, began_at = surroundings.place_named(self._job.resource, name), tasks.clock()
                if place is None:
                    # Its zones left the snapshot with it, which says nothing about the server.
                    if not servers.find(self._job.resource):
                        raise SourceFailure(DELETED())
                    return
                (target,) = targets.known([place.id])
            with within(self._job.options["window_seconds"]):
                found = Reader(self._job, self._source, 1).read_or_confirm_gone(target, began_at, describe=True)
            with transaction():
                if isinstance(found, Gone):
                    remove_gone(self._job, [target], began_at)
                    return
                self._last = found
                warn_of_mass_removal(self._job, target, targets.store_reads([found]).get(target.id, {}))
                # A newer listing makes the snapshot drop this read without bringing newer rows.
                if surroundings.is_read_since(target.id, began_at):
                    return
        raise SourceFailure(OVERTAKEN())

    def assume(self, changes: Sequence[Change]) -> bool:
        """Store the last read with these changes made, which saves reading a large zone twice.

        False if a later read has been stored, whose news that would undo.
        """
        assert self._last
        rows = dict(self._last.content.rows)
        for change in changes:
            kind, old = type(change.row), change.old
            rows[kind] = [*(row for row in rows[kind] if row != old), *([change.new] if change.new else [])]
        with transaction():
            if is_last := surroundings.lock_if_last_read(self._last.target.id, self._last.began_at):
                targets.store_reads([Read(self._last.target, tasks.clock(), Content(rows))])
            return is_last

    def _list(self, deleted_key: str | None) -> None:
        with transaction():
            began_at = tasks.clock()
            held = {target.name.lower(): target.id for target in targets.stalest_first(self._job.resource)}
        job = replace(self._job, options={**self._job.options, "accept_empty": list(held) == [deleted_key]})
        with within(job.options["window_seconds"]):
            listed = Reader(job, self._source, 1).trusted_list()
        with transaction():
            server = servers.get(job.resource, lock=True)
            server.legacy = self._source.legacy
            # What a user has just deleted is no cause for a warning.
            if deleted_key in held and all(each.key.lower() != deleted_key for each in listed):
                targets.remove([held[deleted_key]], began_at, observed=True)
            store_listing(job, server, listed, began_at)
