"""Netledger's own processes: how each is started, and how it shows that it is ready."""

import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

import requests

from scripts.launcher.errors import LaunchError
from scripts.launcher.guard import run_guarded
from scripts.launcher.logs import Log
from scripts.launcher.process import Process

PYTHON = [sys.executable, "-P", "-u"]
ACTORS = "scripts.background"


def prepare(home: Path, env: Mapping[str, str]) -> str | None:
    """Migrate and create the first user. Returns that user's password, if one was made up just now."""
    result = run_guarded([*PYTHON, "-m", "scripts.prepare"], cwd=home, env=env)
    if result.returncode:
        raise LaunchError(result.stderr or f"Preparing the database ended with code {result.returncode}.")
    return result.stdout or None


def listen(host: str, port: int) -> socket.socket:
    """The launcher holds the port, so a busy one is known at once and requests wait while the web server restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise LaunchError(f"Cannot listen on {host} port {port}: {reason}. Set SERVER_PORT or SERVER_HOST.") from None


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Web(Process):
    def __init__(self, home: Path, env: Mapping[str, str], listener: socket.socket) -> None:
        self._health = f"{address_of(listener)}/api/health"
        command = [*PYTHON, "-m", "gunicorn", "webapp.wsgi:app", "--bind", f"fd://{listener.fileno()}"]
        command += ["-k", "gevent", "--worker-connections", "4000", "--graceful-timeout", "2", "--no-control-socket"]
        super().__init__("web", command, env, Log(home / "logs", "web"), cwd=home, pass_fds=[listener.fileno()])

    def ready(self) -> bool:
        with requests.Session() as session:
            session.trust_env = False
            try:
                return bool(session.get(self._health, timeout=2).json().get("status") == "ok")
            except requests.RequestException:
                return False


class Worker(Process):
    """One `dramatiq` command with one process, since the death of any of its processes ends the command."""

    def __init__(self, name: str, home: Path, env: Mapping[str, str], queue: str, threads: int) -> None:
        command = [*PYTHON, "-m", "dramatiq", ACTORS, "-p", "1", "-t", str(threads), "-Q", queue]
        super().__init__(name, command, env, Log(home / "logs", name), cwd=home)

    def ready(self) -> bool:
        return self.log.said("Worker process is ready")


class Scheduler(Process):
    def __init__(self, name: str, home: Path, env: Mapping[str, str]) -> None:
        command = [*PYTHON, "-c", "import periodiq; periodiq.entrypoint()", ACTORS]
        # In a zone with daylight saving, periodiq would skip or repeat an hour of ticks.
        super().__init__(name, command, {**env, "TZ": "UTC"}, Log(home / "logs", name), cwd=home)

    def ready(self) -> bool:
        return self.log.said("Registered periodic actors")
