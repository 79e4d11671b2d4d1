"""Keeping the findings and the usage history current, in the gaps between refreshes."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import exists, func, or_, select

from actors.duties import duty
from actors.engine.leases import stopping
from actors.refresh.work import REFRESH
from core.config import config
from core.findings import KINDS, describe
from core.times import now
from db import capacity, webhooks
from db.app import db, transaction
from db.findings import lists, passes
from db.models.findings import Finding
from db.models.snapshots import Target
from db.models.tasks import IS_ACTIVE, Task

QUIET = timedelta(seconds=2)
# Refreshes that never pause must not put a pass off for ever.
PATIENCE_SECONDS = 300
# After a pass, times as long as it took.
REST = 3
MOST_ANNOUNCED = 100

_IS_BUSY = select(
    or_(exists().where(IS_ACTIVE, Task.work == REFRESH.name), exists().where(Target.as_of > func.now() - QUIET))
)
_behind_since: float | None = None


@duty(every_seconds=2)
def keep_findings_current() -> None:
    global _behind_since
    with transaction():
        if passes.is_current():
            _behind_since = None
            return
        last = passes.last_pass()
    _behind_since = _behind_since or time.monotonic()
    is_patient = time.monotonic() - _behind_since < PATIENCE_SECONDS

    def give_way() -> bool:
        return stopping.is_set() or (is_patient and _is_busy())

    if (last and now() < last.checked_at + last.took * (1 + REST)) or give_way():
        return
    began = time.monotonic()
    try:
        if make_pass(give_way):
            _behind_since = None
    except passes.Interrupted:
        pass
    except Exception:
        # One that fails leaves no note of how long it took, and must not keep a core busy either.
        stopping.wait(REST * (time.monotonic() - began))
        raise


def make_pass(give_way: Callable[[], bool] = bool) -> passes.Outcome | None:
    """None if another worker is making one."""
    with transaction():
        outcome = passes.run(give_way)
        if outcome and (outcome.raised or outcome.changed):
            announce(outcome)
    return outcome


def announce(outcome: passes.Outcome) -> None:
    """The one place that tells of findings. It stands or falls with the pass, so each is announced exactly once.

    A first pass may raise thousands, so a webhook gets one call for all.
    """
    lists.emit_updated()
    if outcome.raised:
        webhooks.publish("finding.raised", partial(_described, outcome))


def _described(outcome: passes.Outcome) -> dict[str, Any]:
    raised = lists.view(KINDS).where(Finding.raised_at == outcome.at).order_by(Finding.kind, Finding.subject)
    findings = [
        {name: finding[name] for name in ("id", "kind", "network", "subject", "address")}
        | {"message": describe(finding.kind, finding.subject, finding.address, finding.other).text()}
        for finding in db.session.execute(raised.limit(MOST_ANNOUNCED)).mappings()
    ]
    return {"total": sum(outcome.raised.values()), "counts": outcome.raised, "findings": findings}


def _is_busy() -> bool:
    # On a connection of its own: the snapshot of a pass does not show a refresh that began after it.
    with db.engine.connect() as connection:
        return bool(connection.scalar(_IS_BUSY))


@duty(every_seconds=600)
def delete_old_samples() -> None:
    if (days := config().metric_retention_days) > 0:
        capacity.delete_samples(now() - timedelta(days), stopping.is_set)
