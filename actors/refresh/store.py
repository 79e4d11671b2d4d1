"""Writes what the units of a refresh found, and plans the units that follow from it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from actors import health
from actors.engine.advance import CANCELLED, wake_lanes
from actors.engine.work import Assignment, Outcome
from actors.refresh import steps
from actors.refresh.steps import Checked, Found, Gone, Listed
from actors.sources.deadline import NO_ANSWER
from core.messages import Message, Phrase
from core.rows import Description
from core.server_options import is_excluded
from core.times import now
from db import dns, notifications, servers, targets, tasks
from db.app import after_commit
from db.models.servers import Server
from db.rows import Tally
from db.targets import Known, Read, Skip
from db.tasks import NewUnit

MASS_REMOVAL_TITLE = Phrase("mass_removal.title", "Many rows were removed")
MASS_REMOVAL = {
    "records": Phrase("mass_removal.records", "{target} on {server} lost {removed} of its {before} records."),
    "reservations": Phrase(
        "mass_removal.reservations", "{target} on {server} lost {removed} of its {before} reservations."
    ),
}


def store(job: Assignment, outcomes: Sequence[Outcome[Found]]) -> None:
    # A read that was called off says nothing about its target.
    outcomes = [outcome for outcome in outcomes if outcome.failure != CANCELLED()]
    for outcome in outcomes:
        if outcome.attempt.step in (steps.CHECK, steps.LIST) and (server := servers.find(job.resource, lock=True)):
            _store_server_step(job, server, outcome)
    if reads := [outcome for outcome in outcomes if outcome.attempt.step == steps.READ]:
        _store_reads(job, reads)


def _store_server_step(job: Assignment, server: Server, outcome: Outcome[Found]) -> None:
    found, began_at = outcome.value, outcome.attempt.began_at
    seconds = (now() - began_at).total_seconds()
    was_tried = outcome.attempt.by_lane and not job.options["skip_health_check"]
    if outcome.attempt.step == steps.CHECK and was_tried:
        health.note_check(server, outcome.failure, at_once=job.options["offline_at_once"], seconds=seconds)
    if outcome.failure:
        held = targets.stalest_first(server.id)
        targets.store_failures({target.id: (outcome.failure, began_at) for target in held})
    elif isinstance(found, Checked):
        server.legacy = found.legacy
        # The full-sync timeout opens only now.
        tasks.start_time_limit(job.job_id, job.options["window_seconds"])
        tidy = [NewUnit(steps.TIDY, deferred=True)] if found.needs_tidying else []
        tasks.add_units({job.job_id: [NewUnit(steps.LIST), *tidy]})
    elif isinstance(found, Listed):
        server.legacy = found.legacy
        if server.failure_count:
            health.note_check(server, None, at_once=False, seconds=seconds)
        store_listing(job, server, found.descriptions, began_at)
        tasks.set_lanes(job.job_id, found.lanes)
        # A target that hangs would otherwise stay the stalest, and use up every window.
        _plan_reads(job, targets.stalest_first(server.id, last_if=NO_ANSWER.code), targets.trusted_markers(server.id))


def store_listing(job: Assignment, server: Server, listed: Sequence[Description], at: datetime) -> None:
    wanted = [each for each in listed if not is_excluded(each.key, server.excluded_zones)]
    unlisted = targets.store_listing(server.id, wanted, at)
    # A zone that an admin has left out was not seen to vanish, and is no cause for alarm.
    if excluded := {target.id for target in unlisted if is_excluded(target.name, server.excluded_zones)}:
        targets.remove(excluded, at, observed=False)
    remove_gone(job, [target for target in unlisted if target.id not in excluded], at)


def _store_reads(job: Assignment, outcomes: Sequence[Outcome[Found]]) -> None:
    reads = [outcome.value for outcome in outcomes if isinstance(outcome.value, Read)]
    failures: dict[int, tuple[Message, datetime]] = {}
    tallies = targets.store_reads(reads) if reads else {}
    for outcome in outcomes:
        attempt = outcome.attempt
        target = steps.target_of(attempt.subject, attempt.params)
        if outcome.failure:
            failures[target.id] = outcome.failure, attempt.began_at
        elif isinstance(outcome.value, Gone):
            remove_gone(job, [target], attempt.began_at)
        else:
            warn_of_mass_removal(job, target, tallies.get(target.id, {}))
            if attempt.params.get("reverse_zones"):
                _plan_reads(job, targets.known(dns.reverse_zone_ids(target.id)), {})
    if skips := [outcome.value for outcome in outcomes if isinstance(outcome.value, Skip)]:
        targets.store_skips(skips)
    if failures:
        targets.store_failures(failures)


def _plan_reads(job: Assignment, planned: Sequence[Known], markers: Mapping[int, str]) -> None:
    tasks.add_units({job.job_id: [steps.read_unit(target, markers.get(target.id)) for target in planned]})
    after_commit(wake_lanes, (job.resource,), first=True)


def remove_gone(job: Assignment, gone: Sequence[Known], at: datetime) -> None:
    removed = set(targets.remove([target.id for target in gone], at, observed=True)) if gone else ()
    for target in gone:
        if target.id in removed:
            warn_of_mass_removal(job, target, {kind: Tally(count, count, 0) for kind, count in target.counts.items()})


def warn_of_mass_removal(job: Assignment, target: Known, tallies: Mapping[str, Tally]) -> None:
    for kind, (before, removed, _) in tallies.items():
        if kind in MASS_REMOVAL and before >= 10 and removed > 0.3 * before:
            server = servers.get(job.resource)
            if server.paused:
                return
            text = MASS_REMOVAL[kind](target=target.name, server=server.name, removed=removed, before=before)
            details = {"serverId": server.id, "server": server.name, "target": target.name}
            notifications.notify("mass_removal", str(target.id), "warning", MASS_REMOVAL_TITLE(), text, **details)
