"""A collect run reads each region's source, and stores its rows, hosts and processes together."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from actors.engine.work import Assignment, Attempt, Outcome
from actors.hosts.reader import Reading
from actors.hosts.work import SOURCE_CHANGED, HostWork, execution_id
from actors.sources.deadline import hanging_up_once, within
from actors.sources.prometheus import MetricsSource
from core.addresses import as_address
from core.errors import SourceFailure
from core.hosts.config import COLLECT
from core.hosts.retention import KeptRows, Retention
from core.hosts.summary import Counts, region_verdict
from core.messages import Message, Phrase
from db.app import transaction
from db.hosts import config, reconcile, regions, rows, runs
from db.models.host_runs import RegionSnapshot

PARTIAL_ANSWER = Phrase("hosts.partial_answer", "The source says that its answer is incomplete: {detail}")
NO_SAMPLES = Phrase("hosts.no_samples", "The source has no recent host sample. Check the selector and the collectors.")
NO_STATUS = Phrase("hosts.no_status", 'No series has the label collect_status="success". Check the collectors.')
SOME_FAILED = Phrase(
    "hosts.some_failed", "Failed series: {failed}. Missing hosts: {missing}. Hosts without an address: {nameless}."
)

REGION_SECONDS = 600
MISSING_NAMED = 100


class Collected(NamedTuple):
    reading: Reading
    kept: KeptRows
    incomplete: str | None


class Collect(HostWork[Collected]):
    def open(self, job: Assignment) -> AbstractContextManager[Callable[[Attempt], Collected]]:
        return nullcontext(partial(self._read, job))

    def _read(self, job: Assignment, attempt: Attempt) -> Collected:
        with transaction():
            region, snapshot = regions.find(job.resource), runs.open_snapshot(job.task_id, job.resource)
            seconds_left = runs.state(job.task_id).seconds_left
        if region is None or snapshot is None or self.is_superseded(snapshot, region.source_version):
            raise SourceFailure(SOURCE_CHANGED())
        reading = Reading(Retention(snapshot.region_name, snapshot.row_quota, snapshot.byte_quota))
        until = attempt.began_at.timestamp()
        with (
            closing(MetricsSource(regions.endpoint(region))) as source,
            within(min(REGION_SECONDS, seconds_left)),
            hanging_up_once(attempt.unwanted),
        ):
            reading.read(source, until - job.options["window_seconds"], until)
        kept = reading.retention.kept(job.task_id, region.id, execution_id(attempt.unit_id, attempt.number))
        return Collected(reading, kept, source.incomplete)

    def store(self, snapshot: RegionSnapshot, outcome: Outcome[Collected]) -> None:
        assert outcome.value
        reading, kept, incomplete = outcome.value
        counts = replace(reading.counts, raw_retained=len(kept.keys))
        rows.store(snapshot, kept)
        changed = _store_hosts(snapshot, reading, counts)
        # What a partial answer leaves out may still be there, so it removes and ends nothing.
        if incomplete is None:
            if changed:
                reconcile.replace_processes(changed, reading.digests.get, reading.processes.batches())
            expected = regions.expected_addresses(snapshot.region_id)
            missing = [address for address in expected if as_address(address) not in reading.rounds]
            counts.missing, snapshot.missing_hosts = len(missing), missing[:MISSING_NAMED]
            # Silence from every host is more likely the source's fault than theirs.
            if counts.raw_host:
                reconcile.mark_missing(snapshot.region_id, snapshot.id)
                reconcile.update_periods(snapshot.region_id, outcome.attempt.began_at, config.load().longest_silence)
        verdict = region_verdict(counts, partial_answer=incomplete is not None)
        runs.fill(snapshot, verdict, _explain(counts, incomplete) if verdict.reason_code else None, counts)


def _store_hosts(snapshot: RegionSnapshot, reading: Reading, counts: Counts) -> dict[str, int]:
    """Returns the ids of the hosts whose processes changed, by address."""
    changed = {}
    for reports in reading.reports.batches():
        for address, host_id, is_new, digest in reconcile.store_reports(snapshot.region_id, snapshot.id, reports):
            counts.add_success += is_new
            counts.update_success += not is_new
            if reading.digests[address] not in (None, digest):
                changed[address] = host_id
    if reading.errors:
        reconcile.mark_failing(snapshot.region_id, snapshot.id, reading.errors)
    return changed


def _explain(counts: Counts, incomplete: str | None) -> Message:
    if incomplete is not None:
        return PARTIAL_ANSWER(detail=incomplete)
    if not counts.raw_host + counts.raw_process:
        return NO_SAMPLES()
    if not counts.raw_succeeded + counts.raw_failed:
        return NO_STATUS()
    return SOME_FAILED(failed=counts.raw_failed, missing=counts.missing, nameless=counts.add_error)


COLLECTION = Collect(COLLECT)
