"""Netledger's own processes: how each is started, and how it shows that it is ready."""

import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import requests

from core.addresses import local_url
from scripts.launcher.errors import LaunchError
from scripts.launcher.guard import run_guarded
from scripts.launcher.logs import Log
from scripts.launcher.pools import Pool
from scripts.launcher.process import Process

PYTHON = [sys.executable, "-P", "-u"]
ACTORS = "scripts.background"
OPEN_FILES = 10_000


class Site(NamedTuple):
    """Where children run. `folder` must hold no Python package, and `log` makes a child's log from its name."""

    folder: Path
    env: Mapping[str, str]
    log: Callable[[str], Log]


def prepare(site: Site, backups: Path | None) -> str | None:
    """Migrate and create the first user. Returns that user's password, if one was made up just now."""
    command = [*PYTHON, "-m", "scripts.prepare", *([str(backups)] if backups else [])]
    result = run_guarded(command, cwd=site.folder, env=site.env)
    if result.returncode:
        raise LaunchError(result.stderr or f"Preparing the database ended with code {result.returncode}.")
    if result.stderr:
        print(result.stderr, file=sys.stderr)
    return result.stdout or None


def listen(host: str, port: int) -> socket.socket:
    """The launcher holds the port, so a busy one is known at once and requests wait while the web server restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise LaunchError(f"Cannot listen on {host} port {port}: {reason}. Set SERVER_PORT or SERVER_HOST.") from None


def allow_many_connections() -> None:
    """Every event stream is an open file, and children inherit the limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, OPEN_FILES) if hard >= 0 else OPEN_FILES, hard))


def address_of(listener: socket.socket) -> str:
    return local_url(*listener.getsockname()[:2])


class Web(Process):
    def __init__(self, site: Site, listener: socket.socket, processes: int = 1) -> None:
        self._listener = listener
        self._health = f"{address_of(listener)}/api/health"
        command = [*PYTHON, "-m", "gunicorn", "webapp.wsgi:app", "--bind", f"fd://{listener.fileno()}"]
        command += ["-k", "gevent", "--worker-connections", "4000", "--graceful-timeout", "2", "--no-control-socket"]
        command += ["--workers", str(processes), "--limit-request-line", "8190"]
        super().__init__("web", command, site.env, site.log("web"), cwd=site.folder, pass_fds=[listener.fileno()])

    def ready(self) -> bool:
        with requests.Session() as session:
            session.trust_env = False
            try:
                return bool(session.get(self._health, timeout=2).json().get("status") == "ok")
            except requests.RequestException:
                return False


class Worker(Process):
    """One `dramatiq` command with one process, since the death of any of its processes ends the command."""

    def __init__(self, name: str, site: Site, queue: str, threads: int) -> None:
        command = [*PYTHON, "-m", "dramatiq", ACTORS, "-p", "1", "-t", str(threads), "-Q", queue]
        # Or glibc would keep, for each thread, the memory of the largest reply that the thread has read.
        env = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": str(4 << 20), **site.env}
        super().__init__(name, command, env, site.log(name), cwd=site.folder)

    def ready(self) -> bool:
        return self.log.said("Worker process is ready")


def workers(site: Site, *pools: Pool) -> list[Process]:
    return [
        Worker(f"{pool.queue}-{number}", site, pool.queue, pool.threads)
        for pool in pools
        for number in range(1, pool.processes + 1)
    ]


class Scheduler(Process):
    def __init__(self, name: str, site: Site) -> None:
        command = [*PYTHON, "-c", "import periodiq; periodiq.entrypoint()", ACTORS]
        # In a zone with daylight saving, periodiq would skip or repeat an hour of ticks.
        super().__init__(name, command, {**site.env, "TZ": "UTC"}, site.log(name), cwd=site.folder)

    def ready(self) -> bool:
        return self.log.said("Registered periodic actors")
