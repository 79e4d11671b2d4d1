from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from core.config import config, required

# ZoneLease's, so that operators' commands and dashboards keep working.
PREFIX = "zonelease:"


@cache
def client() -> redis.Redis:
    # One immediate retry replaces a connection that a restart broke; more would make an outage slow to report.
    pool = redis.BlockingConnectionPool.from_url(
        required(config().redis_url, "REDIS_URL"),
        max_connections=50,
        socket_timeout=5,
        socket_connect_timeout=2,
        retry=Retry(NoBackoff(), 1),
    )
    return redis.Redis(connection_pool=pool)


def is_reachable() -> bool:
    try:
        return bool(client().ping())
    except redis.RedisError:
        return False
