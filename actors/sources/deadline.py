"""One total deadline for all the calls in a block. A socket's timeout alone starts again with every byte."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from core.errors import Abandoned, SourceFailure
from core.messages import Phrase

NO_ANSWER = Phrase(
    "no_answer", "The server did not finish answering within {seconds} s. Check its load and the network to it."
)

GLANCE_SECONDS = 0.25

_current: ContextVar[tuple[float, float]] = ContextVar("deadline")
_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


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


@contextmanager
def hanging_up_once(unwanted: threading.Event | None) -> Iterator[None]:
    """Calls in the block end with `Abandoned` as soon as the event is set."""
    token = _unwanted.set(unwanted)
    try:
        yield
    finally:
        _unwanted.reset(token)


def receive(sock: socket.socket, buffer: Any) -> int:
    """`recv_into`, for as long as the answer is wanted and there is time."""
    while True:
        sock.settimeout(min(seconds_left(), GLANCE_SECONDS))
        with suppress(TimeoutError):
            return sock.recv_into(buffer)


def seconds_left() -> float:
    """Raises `TimedOut` if there are none."""
    if (unwanted := _unwanted.get()) and unwanted.is_set():
        raise Abandoned
    if (left := _current.get()[0] - time.monotonic()) <= 0:
        raise TimedOut
    return left
