"""A sync run makes hosts of each region's list. It calls no outside system."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from actors.engine.work import Assignment, Attempt, Outcome
from actors.hosts.work import HostWork
from core.hosts.config import SYNC
from core.hosts.summary import SUCCESS, Counts, Verdict
from db.hosts import reconcile, runs
from db.models.host_runs import RegionSnapshot


class Sync(HostWork[None]):
    def open(self, job: Assignment) -> AbstractContextManager[Callable[[Attempt], None]]:
        return nullcontext(lambda attempt: None)

    def is_superseded(self, snapshot: RegionSnapshot, source_version: int) -> bool:
        return False

    def store(self, snapshot: RegionSnapshot, outcome: Outcome[None]) -> None:
        added, changed, unchanged = reconcile.apply_list(snapshot.region_id)
        counts = Counts(add_success=added, update_success=changed, unchanged=unchanged)
        runs.fill(snapshot, Verdict(SUCCESS), None, counts)


NODE_SYNC = Sync(SYNC)
