"""The leases of this process's lanes, and the thread that keeps them."""

import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from actors.engine.advance import wake_lanes
from actors.sources.pace import has_lease
from core.config import config
from db import lanes
from db.app import after_commit, transaction

SLOW_CALL_SECONDS = 1.0

stopping = threading.Event()


@dataclass
class Lease:
    """`unstarted` holds the units that the lane has claimed and not begun. `unwanted` tells it to stop."""

    resource: uuid.UUID
    token: uuid.UUID = field(default_factory=uuid.uuid4)
    unstarted: deque[Any] = field(default_factory=deque)
    busy_since: float = field(default_factory=time.monotonic)
    renewed_at: float = field(default_factory=time.monotonic)
    unwanted: threading.Event = field(default_factory=threading.Event)

    def is_current(self) -> bool:
        return time.monotonic() - self.renewed_at < config().lease_seconds

    def drain(self) -> Iterator[Any]:
        """Take unstarted units one by one. The lane and the keeper may both do so at once."""
        with suppress(IndexError):
            while True:
                yield self.unstarted.popleft()


_kept: dict[uuid.UUID, Lease] = {}


@contextmanager
def kept(lease: Lease) -> Iterator[None]:
    _kept[lease.token] = lease
    if stopping.is_set():
        lease.unwanted.set()
    outside = has_lease.set(lease.is_current)
    try:
        yield
    finally:
        has_lease.reset(outside)
        del _kept[lease.token]


def stop_lanes() -> None:
    """Each hands its unfinished units back, at once unless its call is one that must not be broken off."""
    stopping.set()
    for lease in list(_kept.values()):
        lease.unwanted.set()


def keep_leases() -> None:
    """Renew the leases that are due, stop lanes that work in vain, and free the units that wait behind a slow call."""
    leases, now = list(_kept.values()), time.monotonic()
    if due := [lease for lease in leases if now - lease.renewed_at > config().lease_seconds / 5]:
        with transaction():
            renewed = lanes.renew([lease.token for lease in due])
            useful = lanes.still_useful([lease.token for lease in due])
        for lease in due:
            if lease.token in renewed:
                lease.renewed_at = now
            if lease.token not in useful:
                lease.unwanted.set()
    for lease in leases:
        if lease.unstarted and time.monotonic() - lease.busy_since > SLOW_CALL_SECONDS:
            with transaction():
                lanes.hand_back(lease.token, [unit.id for unit in lease.drain()])
                after_commit(wake_lanes, (lease.resource,))
