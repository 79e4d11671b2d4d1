"""The scheduled collect and sync runs."""

from contextlib import suppress
from datetime import datetime

from actors.hosts.start import start_run
from core.errors import Conflict
from core.hosts.config import COLLECT, SYNC
from core.times import EPOCH
from db import schedules
from db.app import transaction
from db.hosts import config, regions, runs
from schedules.due import claim_if_due, on_every_tick


@on_every_tick
def start_due_host_run(now: datetime, since: datetime) -> None:
    with transaction():
        settings, listed = config.load(), regions.oldest_first()
        # Only one run is active at a time, so the type that has waited longer goes first.
        run_types = sorted((COLLECT, SYNC), key=lambda run_type: runs.last_finished_at(run_type) or EPOCH)
    for run_type in run_types if listed else ():
        # A conflict rolls the claim back, and the boundary stays due for the next tick.
        with suppress(Conflict), transaction():
            name, interval = schedules.of_hosts(run_type), settings.interval(run_type)
            if claim_if_due(name, interval, now, max(since, listed[0].created_at)):
                start_run(run_type, None)
