"""Asks a server, and decides whether its answer can be believed. A failed read is never an empty one."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime

from actors.engine.work import Assignment, Attempt
from actors.refresh import steps
from actors.refresh.steps import Checked, Found, Gone, Listed
from actors.sources.base import Declined, Source
from actors.sources.deadline import TimedOut, hanging_up_once, within
from core.dns import Record
from core.errors import SourceFailure
from core.messages import Phrase
from core.rows import Content, Description
from db import dns, rows, targets
from db.app import transaction
from db.targets import Known, Read, Skip

EMPTY_LIST = Phrase(
    "empty_list",
    "The server listed no zones or scopes, though it had {count}. If that is true, accept the empty answer.",
)
SOA_VANISHED = Phrase(
    "soa_vanished", "The zone came back empty or without its SOA record. If that is true, accept the empty answer."
)
NO_SOA = Phrase(
    "no_soa", "The zone came back without an SOA record, which is how a legacy agent fails. Check it on the server."
)
READS_DISAGREE = Phrase(
    "reads_disagree", "Two reads in a row disagreed about what was removed, so nothing was changed. Refresh again."
)
WINDOW_CLOSED = Phrase(
    "window_closed",
    "The full-sync timeout of {seconds} s ran out while it was being read. It is read sooner next time.",
)


class Reader:
    def __init__(self, job: Assignment, source: Source, lanes: int) -> None:
        self._job = job
        self._source = source
        self._lanes = lanes
        self._accept_empty = job.options["accept_empty"]

    def __call__(self, attempt: Attempt) -> Found:
        with hanging_up_once(attempt.unwanted if self._source.bears_hanging_up else None):
            return self._perform(attempt)

    def _perform(self, attempt: Attempt) -> Found:
        if attempt.seconds_left is None:
            with within(self._job.options["connect_seconds"]):
                return self._check() if attempt.step == steps.CHECK else self._tidy()
        window = self._job.options["window_seconds"]
        try:
            with within(attempt.seconds_left):
                return self._list() if attempt.step == steps.LIST else self._read(attempt)
        except TimedOut:
            # Only a target that had most of the window to itself is to blame.
            if attempt.seconds_left > window / 2:
                raise
            raise SourceFailure(WINDOW_CLOSED(seconds=window)) from None

    def _check(self) -> Checked:
        if not self._job.options["skip_health_check"]:
            self._source.check()
        return Checked(self._source.legacy, self._source.needs_tidying)

    def _tidy(self) -> Found:
        # The snapshot is complete without it.
        with suppress(SourceFailure):
            self._source.tidy()
        return None

    def _list(self) -> Listed:
        descriptions = self.trusted_list()
        return Listed(descriptions, self._source.legacy, self._source.most_calls(self._lanes, whole_server=True))

    def trusted_list(self) -> Sequence[Description]:
        listed = self._source.list_targets()
        if listed and not self._source.hides_errors:
            return listed
        with transaction():
            held = {target.name.lower() for target in targets.stalest_first(self._job.resource)}
        if (missing := held - _keys(listed)) and self._source.hides_errors:
            listed = self._source.list_targets()
            if not held - _keys(listed) <= missing:
                raise SourceFailure(READS_DISAGREE())
        if held and not listed and not self._accept_empty:
            raise SourceFailure(EMPTY_LIST(count=len(held)))
        return listed

    def _read(self, attempt: Attempt) -> Read | Skip | Gone:
        target = steps.target_of(attempt.subject, attempt.params)
        if (marker := attempt.params.get("marker")) and marker == self._source.marker(target.name):
            return Skip(target.id, attempt.began_at, marker)
        return self.read_or_confirm_gone(target, attempt.began_at, describe=attempt.params.get("describe", False))

    def read_or_confirm_gone(self, target: Known, began_at: datetime, *, describe: bool) -> Read | Gone:
        try:
            description = self._source.describe(target.name) if describe else None
            return Read(target, began_at, self._trusted_content(target), description)
        except Declined:
            with suppress(SourceFailure):
                if target.name.lower() not in _keys(self.trusted_list()):
                    return Gone(target)
            raise

    def _trusted_content(self, target: Known) -> Content:
        content = self._source.read(target.name)
        if content.digest == target.digest:
            return content
        self._require_soa(target, content)
        # Even a modern agent turns a tool's empty output into an empty list.
        emptied = any(target.counts.get(kind.kind) and not listed for kind, listed in content.rows.items())
        if (emptied or self._source.hides_errors) and (missing := _missing(target, content)):
            content = self._source.read_again(target.name)
            self._require_soa(target, content)
            if not _missing(target, content) <= missing:
                raise SourceFailure(READS_DISAGREE())
        return content

    def _require_soa(self, target: Known, content: Content) -> None:
        records = content.rows.get(Record)
        if records is None or any(isinstance(record, Record) and record.type == "SOA" for record in records):
            return
        if self._source.hides_errors:
            raise Declined(NO_SOA())
        if target.counts.get(Record.kind) and not self._accept_empty:
            with transaction():
                if not records or dns.has_soa(target.id):
                    raise Declined(SOA_VANISHED())


def _keys(descriptions: Sequence[Description]) -> set[str]:
    return {description.key.lower() for description in descriptions}


def _missing(target: Known, content: Content) -> set[Hashable]:
    """The stored rows that this content would remove."""
    with transaction():
        stored = {(kind, row.identity()) for kind in content.rows for row in rows.load_rows(kind, target.id)}
    return {*(stored - {(kind, row.identity()) for kind, listed in content.rows.items() for row in listed})}
