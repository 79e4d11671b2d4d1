"""What every worker does over and over, beside its actors.

Duties are threads, not messages: they must run while Redis is empty or the queues are full.
"""

import threading
from collections.abc import Callable

from actors.broker import in_worker

Duty = Callable[[], None]

DUTIES: dict[Duty, float] = {}


def duty(*, every_seconds: float) -> Callable[[Duty], Duty]:
    """Declare one. Any number of workers may run it at the same moment."""

    def declare(function: Duty) -> Duty:
        DUTIES[function] = every_seconds
        return function

    return declare


def repeat(duty: Duty, seconds: float, until: threading.Event) -> None:
    def loop() -> None:
        while not until.wait(seconds):
            in_worker(duty)()

    threading.Thread(target=loop, name=duty.__name__, daemon=True).start()
