"""Counts sign-in attempts. While Redis is down, each process counts on its own."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import redis
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter

from core.secrets import token_hash
from db.runtime.client import PREFIX, client

T = TypeVar("T")

WINDOW_MINUTES = 5
_PER_ACCOUNT = RateLimitItemPerMinute(10, WINDOW_MINUTES)
_PER_ADDRESS = RateLimitItemPerMinute(100, WINDOW_MINUTES)
_LOCAL = FixedWindowRateLimiter(MemoryStorage())


def admit(username: str, address: str) -> bool:
    """Count an attempt before the password is checked, so that a burst of guesses cannot outrun the count.

    The count is per account and address: nobody can lock an admin out from elsewhere.
    """
    account = _account(username)
    return _count(lambda limiter: limiter.test(_PER_ADDRESS, address) and limiter.hit(_PER_ACCOUNT, address, account))


def note_outcome(username: str, address: str, *, succeeded: bool) -> None:
    if succeeded:
        _count(lambda limiter: limiter.clear(_PER_ACCOUNT, address, _account(username)))
    else:
        _count(lambda limiter: limiter.hit(_PER_ADDRESS, address))


def _account(username: str) -> str:
    """Hashed, since people type passwords into that box. Folded at least as far as PostgreSQL folds a name."""
    return token_hash(unicodedata.normalize("NFKD", username.strip().casefold()).replace("\u0307", ""))


def _count(action: Callable[[FixedWindowRateLimiter], T]) -> T:
    try:
        return action(_shared())
    except redis.RedisError:
        return action(_LOCAL)


@cache
def _shared() -> FixedWindowRateLimiter:
    pool = client().connection_pool
    return FixedWindowRateLimiter(RedisStorage("redis://", connection_pool=pool, key_prefix=PREFIX + "throttle"))
