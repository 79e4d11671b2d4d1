"""Runs as a user may see them. `inspect` is whether that user may see rows and error text."""

import uuid
from dataclasses import asdict
from typing import Any

from core.errors import Invalid
from core.hosts.config import COLLECT, SYNC
from core.hosts.summary import Counts
from core.messages import Phrase
from db.hosts import cleanup, config, rows, runs
from db.models.host_runs import CLEANUP_FAILED, CLEANUP_PENDING, HostRun, RegionSnapshot

NOT_ON_DISPLAY = Phrase("stale_run", "That run is not the batch on display. Load the display again.")

# They have a count, and no rows.
HOST_BUCKETS = {"add": "add", "update": "update", "delete": "delete", "relation": "association"}


def displayed_run() -> HostRun | None:
    """The newest complete collect run or, while collection is off, sync run."""
    return runs.newest_complete(COLLECT if config.load().auto_collect_enabled else SYNC)


def display(page_size: int, *, inspect: bool) -> dict[str, Any]:
    run = displayed_run()
    counts = _counts(run)
    buckets = {bucket: {"count": counts[name]} for bucket, name in HOST_BUCKETS.items()}
    return {
        "display_source": run.run_type if run else "none",
        "can_view_raw_detail": inspect,
        "run": run and describe(run, inspect=inspect),
        "message": counts,
        "detail": buckets | {"raw_data": _row_page(run, "", 1, page_size, inspect=inspect)},
        "task": settings(),
    }


def row_page(run_id: uuid.UUID, search: str, page: int, page_size: int) -> dict[str, Any]:
    """For admins only."""
    run = displayed_run()
    if run is None or run.id != run_id:
        raise Invalid(NOT_ON_DISPLAY(), field="run_id")
    return _row_page(run, search, page, page_size, inspect=True)


def describe(run: HostRun, *, inspect: bool) -> dict[str, Any]:
    reasons = (f"{each.region_name}:{each.reason_code}" for each in run.snapshots if each.reason_code)
    return _columns(run) | {
        "error_message": ("; ".join(reasons) or run.reason_code) if inspect else "",
        "message": _counts(run),
        "regions": [
            _columns(each) | {"error_message": each.error if inspect else None, "message": _counts(each)}
            for each in run.snapshots
        ],
    }


def settings() -> dict[str, Any]:
    backlog = cleanup.backlog()
    return asdict(config.load()) | {
        "last_sync_at": runs.last_finished_at(SYNC),
        "last_collect_at": runs.last_finished_at(COLLECT),
        "health": {
            "reason_code": "SNAPSHOT_CLEANUP_FAILED" if backlog[CLEANUP_FAILED] else "",
            "cleanup_pending": backlog[CLEANUP_PENDING],
            "cleanup_failed": backlog[CLEANUP_FAILED],
        },
    }


def _row_page(run: HostRun | None, search: str, page: int, page_size: int, *, inspect: bool) -> dict[str, Any]:
    counts = _counts(run)
    found = rows.page(run.snapshots, search, page, page_size) if run and inspect else None
    return {
        "total_count": counts["raw_total"],
        "retained_count": counts["raw_retained"],
        "matched_retained_count": found.matched if found else counts["raw_retained"],
        "truncated": counts["raw_truncated"],
        "page": page,
        "page_size": page_size,
        "data": found.rows if found else [],
    }


def _counts(summed: HostRun | RegionSnapshot | None) -> dict[str, Any]:
    return Counts(**summed.summary if summed else {}).described()


def _columns(model: HostRun | RegionSnapshot) -> dict[str, Any]:
    return {name: getattr(model, name) for name in model.__table__.c.keys() if name != "error"}  # noqa: SIM118
