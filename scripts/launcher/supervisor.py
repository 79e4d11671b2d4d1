"""Starts again the processes that die."""

import threading
import time
from collections.abc import Iterable
from typing import Self

from scripts.launcher.errors import LaunchError
from scripts.launcher.logs import logger
from scripts.launcher.process import Process

FIRST_DELAY = 0.25
LONGEST_DELAY = 30.0
HEALTHY_AFTER = 10.0


class Supervisor:
    """Watches from a thread while the block runs. A process that keeps dying young waits twice as long each time."""

    def __init__(self, processes: Iterable[Process]) -> None:
        self._delays = dict.fromkeys(processes, 0.0)
        self._due: dict[Process, float] = {}
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._done.wait(0.1):
            for process in self._delays:
                self._look_at(process)

    def _look_at(self, process: Process) -> None:
        code, now = process.exit_code, time.monotonic()
        if code is None:
            self._due.pop(process, None)
        elif process not in self._due:
            doubled = 2 * self._delays[process] if now - process.started_at < HEALTHY_AFTER else 0
            self._delays[process] = delay = min(max(doubled, FIRST_DELAY), LONGEST_DELAY)
            self._due[process] = now + delay
            how = f"was killed by signal {-code}" if code < 0 else f"ended with code {code}"
            logger.warning("%s %s%s. Starting it again in %g s.", process.name, how, process.log.hint, delay)
        elif now >= self._due[process]:
            del self._due[process]
            try:
                process.revive()
            except (OSError, LaunchError) as error:
                logger.error("%s could not be started: %s", process.name, error)
