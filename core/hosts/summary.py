"""Counts and statuses, of one region and of a whole run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from core.hosts.config import COLLECT

PENDING = "pending"
RUNNING = "running"
SUCCESS = "success"
PARTIAL = "partial_success"
FAILED = "failed"
BLOCKED = "blocked"
TIMEOUT = "timeout"

RUN_TIMEOUT = "RUN_TIMEOUT"
CHILD_FAILED = "COLLECT_CHILD_FAILED"


class Verdict(NamedTuple):
    status: str
    reason_code: str = ""


@dataclass
class Counts:
    """The first group counts hosts, and the `raw_` group counts series. `newest` is a sample's Unix time."""

    add_success: int = 0
    add_error: int = 0
    update_success: int = 0
    unchanged: int = 0
    host_failed: int = 0
    missing: int = 0

    raw_host: int = 0
    raw_process: int = 0
    raw_dropped: int = 0
    raw_succeeded: int = 0
    raw_failed: int = 0
    raw_retained: int = 0

    newest: float = 0

    @classmethod
    def total(cls, summaries: Iterable[Mapping[str, Any]]) -> Self:
        parts = [cls(**summary) for summary in summaries]
        sums: dict[str, Any] = {field.name: sum(getattr(part, field.name) for part in parts) for field in fields(cls)}
        sums["newest"] = max((part.newest for part in parts), default=0)
        return cls(**sums)

    def described(self) -> dict[str, Any]:
        """As the API gives them. Runs delete and link no hosts, and a region's writes succeed or fail together."""
        counts = asdict(self)
        newest = counts.pop("newest")
        added = self.add_success + self.add_error
        return counts | {
            "all": added + self.update_success + self.unchanged,
            "add": added,
            "update": self.update_success,
            "delete": 0,
            "association": 0,
            "update_error": 0,
            **{f"{name}_{end}": 0 for name in ("delete", "association") for end in ("success", "error")},
            "raw_total": self.raw_host + self.raw_process + self.raw_dropped,
            "raw_truncated": self.raw_retained < self.raw_host + self.raw_process,
            "last_time": datetime.fromtimestamp(newest, UTC).strftime("%Y-%m-%d %H:%M:%S%z") if newest else "",
        }


def region_verdict(counts: Counts, *, partial_answer: bool) -> Verdict:
    """From the true counts, so that no quota hides a failure."""
    if not counts.raw_succeeded:
        return Verdict(FAILED, CHILD_FAILED)
    if partial_answer or counts.raw_failed or counts.add_error or counts.missing:
        return Verdict(PARTIAL, CHILD_FAILED)
    return Verdict(SUCCESS)


def run_verdict(run_type: str, regions: Sequence[Verdict]) -> Verdict:
    if not regions:
        return Verdict(BLOCKED, "COLLECT_SUBMISSION_BLOCKED" if run_type == COLLECT else "NODE_SOURCE_EMPTY")
    if any(region.reason_code == RUN_TIMEOUT for region in regions):
        return Verdict(TIMEOUT, RUN_TIMEOUT)
    statuses = {region.status for region in regions}
    if statuses == {SUCCESS}:
        return Verdict(SUCCESS)
    reasons = {region.reason_code for region in regions} - {""}
    reason = reasons.pop() if len(reasons) == 1 else CHILD_FAILED
    return Verdict(FAILED if statuses <= {FAILED, BLOCKED} else PARTIAL, reason)
