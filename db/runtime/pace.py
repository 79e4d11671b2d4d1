"""A cap on the calls to one server, which holds across all processes."""

from dramatiq.rate_limits import BucketRateLimiter
from dramatiq.rate_limits.backends import RedisBackend

from db.runtime.client import PREFIX, client


def take_turn(url: str, milliseconds: int) -> bool:
    """True once in each span of this length. One call per short span spreads calls evenly, with no burst."""
    backend = RedisBackend(client=client())
    limiter = BucketRateLimiter(backend, f"{PREFIX}pace:{url}", bucket=milliseconds)  # type: ignore[no-untyped-call]
    with limiter.acquire(raise_on_failure=False) as acquired:
        return bool(acquired)
