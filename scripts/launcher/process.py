"""One long-running child process, with its descendants and its log."""

import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from scripts.launcher.errors import LaunchError
from scripts.launcher.guard import Guard
from scripts.launcher.logs import Log

START_SECONDS = 120
POLL_SECONDS = 0.02


class Process:
    """After `stop` or `kill` it stays down until `start`. If it ends in any other way, a supervisor revives it.

    Subclasses say what "ready" means. Every method may be called from any thread.
    """

    stop_signal = signal.SIGTERM
    stop_seconds = 10.0
    orphan_signal = signal.SIGKILL
    scratch: Path | None = None

    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str], log: Log, **popen: Any) -> None:
        self.name = name
        self.log = log
        self.started_at = 0.0
        self._command = command
        self._popen = {"env": env, **popen}
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._guard: Guard | None = None

    @property
    def running(self) -> bool:
        child = self._child
        return child is not None and child.poll() is None

    @property
    def exit_code(self) -> int | None:
        """Set only while the process lies dead without having been told to stop. A signal is negative."""
        with self._lock:
            return self._child.poll() if self._child else None

    @property
    def pids(self) -> list[int]:
        """The process first, then its descendants. Empty while it is down."""
        return [member.pid for member in self._family()]

    def ready(self) -> bool:
        return True

    def start(self) -> None:
        self.spawn()
        self.wait_until_ready()

    def spawn(self) -> None:
        """Start without waiting. Does nothing if the process is running."""
        with self._lock:
            if self.running:
                return
            self._clear_away()
            self.started_at = time.monotonic()
            self._guard = Guard(self.orphan_signal, self.scratch)
            self._child = self._guard.start(
                self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **self._popen
            )
            assert self._child.stdout
            self.log.follow(self._child.stdout)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self.ready():
            if not self.running:
                raise LaunchError(f"{self.name} stopped while starting. {self.log.summary()}")
            if time.monotonic() > deadline:
                raise LaunchError(f"{self.name} was not ready after {START_SECONDS} s. {self.log.summary()}")
            time.sleep(POLL_SECONDS)

    def revive(self) -> None:
        """Start again, but only if the process ended by itself."""
        with self._lock:
            if self.exit_code is not None:
                self.spawn()

    def send(self, number: signal.Signals) -> None:
        """Signal the process and its descendants: SIGSTOP freezes, SIGCONT thaws and SIGKILL is a crash."""
        for member in self._family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    def stop(self) -> None:
        """Ask the process to end, and kill what is left of it after `stop_seconds`."""
        with self._lock:
            if self._child and self.running:
                self.send(signal.SIGCONT)
                self._child.send_signal(self.stop_signal)
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(self.stop_seconds)
            self.kill()

    def kill(self) -> None:
        with self._lock:
            self._clear_away()
            self._child = None

    def restart(self) -> None:
        self.stop()
        self.start()

    def _clear_away(self) -> None:
        # The group covers orphans. The family covers PostgreSQL's children, which leave the group.
        self.send(signal.SIGKILL)
        if self._guard:
            self._guard.kill_group()
            self._guard = None
        if self._child:
            self._child.wait()
            self.log.drain()

    def _family(self) -> list[psutil.Process]:
        with self._lock, suppress(psutil.NoSuchProcess):
            if self._child and self.running:
                head = psutil.Process(self._child.pid)
                return [head, *head.children(recursive=True)]
        return []


def start_all(processes: Sequence[Process]) -> None:
    for process in processes:
        process.spawn()
    for process in processes:
        process.wait_until_ready()


def stop_all(processes: Sequence[Process]) -> None:
    with ThreadPoolExecutor(max_workers=32) as pool:
        list(pool.map(lambda process: process.stop(), processes))
