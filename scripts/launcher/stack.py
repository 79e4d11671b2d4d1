"""A whole running Netledger."""

import os
import resource
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from core.config import read_config
from scripts.launcher.children import Scheduler, Web, Worker, address_of, listen, prepare
from scripts.launcher.environment import start_servers, with_home
from scripts.launcher.home import Occupant, announce, locked
from scripts.launcher.process import Process
from scripts.launcher.supervisor import Supervisor

OPEN_FILES = 10_000


@dataclass(eq=False)
class Stack:
    """Entering starts everything and returns when it is ready, or raises `LaunchError`. Leaving stops everything.

    Children inherit this process's environment plus `env`. The two server URLs and the secret key count only if they
    are in `env`, so that a test or a demo can never reach a real database by accident. Port 0 takes a free port.

    `stack[name]` is a `Process`: `postgres`, `valkey`, `web`, `bulk-1`, `bulk-2`, `quick-1`, `scheduler-1` and so on.
    """

    home: Path
    port: int = 0
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    host: str = "127.0.0.1"
    bulk_workers: int = 2
    bulk_threads: int = 6
    quick_workers: int = 1
    quick_threads: int = 8
    schedulers: int = 1
    tcp: bool = False  # the embedded servers also listen on loopback

    url: str = field(init=False, default="")
    variables: dict[str, str] = field(init=False, default_factory=dict, repr=False)  # `env`, completed
    new_password: str | None = field(init=False, default=None, repr=False)  # admin's, if this start made it up
    processes: dict[str, Process] = field(init=False, default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> Process:
        return self.processes[name]

    def __enter__(self) -> Self:
        self.home = self.home.absolute()
        with ExitStack() as cleanup:
            self._launch(cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def kill(self) -> None:
        """SIGKILL every process. They stay down until `start`."""
        for process in reversed(self.processes.values()):
            process.kill()

    def start(self) -> None:
        """Start whatever is down, and wait until it is ready."""
        _start(self._servers)
        _start(self._children)

    def logs(self) -> str:
        return "\n".join(f"--- {name}\n{process.log.read()}" for name, process in self.processes.items())

    def _launch(self, cleanup: ExitStack) -> None:
        cleanup.enter_context(locked(self.home))
        listener = cleanup.enter_context(listen(self.host, self.port))
        self.url = address_of(listener)
        _allow_many_connections()

        servers = start_servers(self.home, self.env, cleanup, tcp=self.tcp)
        self._servers = list(servers.values())
        urls = {variable: server.url for variable, server in servers.items()}
        self.variables = {"NETLEDGER_TIMEZONE": read_config().timezone.key} | with_home(self.home, self.env) | urls
        env = {**os.environ, **self.variables}
        self.new_password = prepare(self.home, env)

        self._children = [Web(self.home, env, listener), *self._background(env)]
        self.processes = {process.name: process for process in [*self._servers, *self._children]}
        cleanup.callback(_stop, self._children)
        _start(self._children)
        announce(self.home, Occupant(os.getpid(), self.url, urls))
        cleanup.enter_context(Supervisor(self.processes.values()))

    def _background(self, env: Mapping[str, str]) -> Iterable[Process]:
        for queue, workers, threads in (
            ("bulk", self.bulk_workers, self.bulk_threads),
            ("quick", self.quick_workers, self.quick_threads),
        ):
            for number in range(1, workers + 1):
                yield Worker(f"{queue}-{number}", self.home, env, queue, threads)
        for number in range(1, self.schedulers + 1):
            yield Scheduler(f"scheduler-{number}", self.home, env)


def _start(processes: Iterable[Process]) -> None:
    for process in processes:
        process.spawn()
    for process in processes:
        process.wait_until_ready()


def _stop(processes: Iterable[Process]) -> None:
    with ThreadPoolExecutor(max_workers=32) as pool:
        list(pool.map(lambda process: process.stop(), processes))


def _allow_many_connections() -> None:
    """Every event stream is an open file, and children inherit the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, OPEN_FILES) if hard >= 0 else OPEN_FILES, hard))
