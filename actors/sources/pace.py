"""When a call may begin: within its server's calls per second, and while its lane has a lease."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar

import redis

from actors.sources.deadline import seconds_left
from core.errors import Abandoned
from core.servers import Endpoint
from db.runtime.pace import take_turn

has_lease: ContextVar[Callable[[], bool]] = ContextVar("has_lease", default=lambda: True)


def wait_for_turn(endpoint: Endpoint) -> None:
    """The wait counts against the deadline."""
    if endpoint.calls_per_second:
        _keep_to_rate(endpoint.url, endpoint.calls_per_second)
    # A process that was frozen must not wake up and send what another has since taken over.
    if not has_lease.get()():
        raise Abandoned


def _keep_to_rate(url: str, calls_per_second: float) -> None:
    milliseconds = math.ceil(1000 / calls_per_second)
    span = milliseconds / 1000
    try:
        while not take_turn(url, milliseconds):
            time.sleep(min(span - time.time() % span, seconds_left()))
    except redis.RedisError:
        # No fault of the server's. Until Redis is back, each lane keeps to the cap on its own.
        time.sleep(min(span, seconds_left()))
