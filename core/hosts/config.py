"""The switches, intervals and limits of host runs."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Self

from core.config import MEGABYTE
from core.hosts.series import LONGEST_ROUND_SECONDS

COLLECT = "collect"
SYNC = "sync"

MOST_ROWS = 50_000
MOST_BYTES = 64 * MEGABYTE


@dataclass(frozen=True)
class Config:
    """A run that began before its type's fence stores nothing more."""

    auto_sync_enabled: bool = True
    auto_collect_enabled: bool = True
    sync_interval_minutes: int = 5
    collect_interval_minutes: int = 30
    row_limit: int = 20_000
    byte_limit: int = 32 * MEGABYTE
    version: int = 1
    collect_fence: int = 1
    sync_fence: int = 1

    def with_changes(self, **changes: Any) -> Self:
        """Only a change to a type's own settings fences its runs."""
        changed = {name for name, value in changes.items() if getattr(self, name) != value}
        if not changed:
            return self
        fences: dict[str, Any] = {
            "sync_fence" if SYNC in name else "collect_fence": self.version + 1 for name in changed
        }
        return replace(self, **changes | fences, version=self.version + 1)

    def fences(self, run_type: str, version: int) -> bool:
        return version < (self.sync_fence if run_type == SYNC else self.collect_fence)

    def interval(self, run_type: str) -> timedelta:
        """Zero while the switch is off."""
        if run_type == SYNC:
            return timedelta(minutes=self.sync_interval_minutes * self.auto_sync_enabled)
        return timedelta(minutes=self.collect_interval_minutes * self.auto_collect_enabled)

    @property
    def window_seconds(self) -> int:
        """How far back a collect run looks. One skipped run leaves no gap."""
        return 60 * max(60, 2 * self.collect_interval_minutes)

    @property
    def longest_silence(self) -> timedelta:
        """A host's samples that lie further apart than this say nothing of the time between."""
        return timedelta(seconds=self.window_seconds + LONGEST_ROUND_SECONDS)


def shares(total: int, parts: int) -> list[int]:
    """Equal shares. The first parts get the remainder."""
    return [total // parts + (part < total % parts) for part in range(parts)]
