"""A whole running Netledger."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from core.config import read_config
from scripts.launcher import children
from scripts.launcher.children import Scheduler, Site, Web
from scripts.launcher.environment import start_servers, with_home
from scripts.launcher.home import BACKUPS, Occupant, announce, locked
from scripts.launcher.logs import Log
from scripts.launcher.pools import BULK, QUICK, Pool
from scripts.launcher.process import Process, start_all, stop_all
from scripts.launcher.supervisor import Supervisor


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
    bulk_workers: int = BULK.processes
    bulk_threads: int = BULK.threads
    quick_workers: int = QUICK.processes
    quick_threads: int = QUICK.threads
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
        start_all(self._servers)
        start_all(self._children)

    def logs(self) -> str:
        return "\n".join(f"--- {name}\n{process.log.read()}" for name, process in self.processes.items())

    def _launch(self, cleanup: ExitStack) -> None:
        cleanup.enter_context(locked(self.home))
        listener = cleanup.enter_context(children.listen(self.host, self.port))
        self.url = children.address_of(listener)
        children.allow_many_connections()

        servers = start_servers(self.home, self.env, cleanup, tcp=self.tcp)
        self._servers = list(servers.values())
        urls = {variable: server.url for variable, server in servers.items()}
        self.variables = {"NETLEDGER_TIMEZONE": read_config().timezone.key} | with_home(self.home, self.env) | urls
        site = Site(self.home, {**os.environ, **self.variables}, partial(Log, self.home / "logs"))
        self.new_password = children.prepare(site, self.home / BACKUPS if "DATABASE_URL" in servers else None)

        bulk = Pool(BULK.queue, self.bulk_workers, self.bulk_threads)
        quick = Pool(QUICK.queue, self.quick_workers, self.quick_threads)
        schedulers = [Scheduler(f"scheduler-{number + 1}", site) for number in range(self.schedulers)]
        self._children = [Web(site, listener), *children.workers(site, bulk, quick), *schedulers]
        self.processes = {process.name: process for process in [*self._servers, *self._children]}
        cleanup.callback(stop_all, self._children)
        start_all(self._children)
        announce(self.home, Occupant(os.getpid(), self.url, urls))
        cleanup.enter_context(Supervisor(self.processes.values()))
