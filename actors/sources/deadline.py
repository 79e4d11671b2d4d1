"""One total deadline for all the calls in a block. A socket's timeout alone starts again with every byte."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from core.errors import SourceFailure
from core.messages import Phrase

NO_ANSWER = Phrase(
    "no_answer", "The server did not finish answering within {seconds} s. Check its load and the network to it."
)

_current: ContextVar[tuple[float, float]] = ContextVar("deadline")


class TimedOut(SourceFailure):
    def __init__(self) -> None:
        super().__init__(NO_ANSWER(seconds=max(1, round(_current.get()[1]))))


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _current.set((time.monotonic() + seconds, seconds))
    try:
        yield
    finally:
        _current.reset(token)


def seconds_left() -> float:
    """Raises `TimedOut` if there are none."""
    if (left := _current.get()[0] - time.monotonic()) <= 0:
        raise TimedOut
    return left
