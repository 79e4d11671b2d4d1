"""Keeps to a server's calls per second."""

import math
import time

import redis

from actors.sources.deadline import seconds_left
from core.servers import Endpoint
from db.runtime.pace import take_turn


def wait_for_turn(endpoint: Endpoint) -> None:
    """The wait counts against the deadline."""
    if not endpoint.calls_per_second:
        return
    milliseconds = math.ceil(1000 / endpoint.calls_per_second)
    span = milliseconds / 1000
    try:
        while not take_turn(endpoint.url, milliseconds):
            time.sleep(min(span - time.time() % span, seconds_left()))
    except redis.RedisError:
        # No fault of the server's. Until Redis is back, each lane keeps to the cap on its own.
        time.sleep(min(span, seconds_left()))
