"""Embedded PostgreSQL."""

import os
import pwd
import re
import secrets
import shutil
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg2

from scripts.launcher.errors import LaunchError
from scripts.launcher.guard import run_guarded
from scripts.launcher.logs import Log
from scripts.launcher.programs import programs
from scripts.launcher.server import EmbeddedServer, free_port, hand_over, server_account, unreachable

MAJOR = "18"
NAME = "netledger"  # of the role and of the database
SETTINGS = {
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    # Containers give /dev/shm only 64 MB.
    "dynamic_shared_memory_type": "sysv",
}
ENVIRONMENT = {"PATH": os.defpath, "TZ": "UTC"}
# Errors in queries are left out: the client that caused one reports it.
ALARMING = re.compile(r"\b(WARNING|PANIC):|FATAL:  (?!the database system is|terminating connection|connection to)")


class Postgres(EmbeddedServer):
    """Keeps its data in `home/postgres`, which it creates if needed."""

    stop_signal = signal.SIGINT  # "fast": does not wait for clients
    stop_seconds = 60.0
    orphan_signal = signal.SIGQUIT  # "immediate": ends its children too

    def __init__(self, home: Path, *, tcp: bool = False) -> None:
        log = Log(home / "logs", "postgres", ALARMING)
        self.data = home.absolute() / "postgres"
        if not self.data.exists():
            _create_cluster(self.data)
        _check_owner(self.data)
        hand_over(self.data)
        self.programs = programs("postgresql", (self.data / "PG_VERSION").read_text().strip())
        sockets = self._make_socket_folder()
        port = free_port() if tcp else 5432
        self._password = secrets.token_hex(16) if tcp else None
        self.url = f"postgresql://{NAME}@/{NAME}?host={sockets}&port={port}"
        if tcp:
            self.tcp_url = f"postgresql://{NAME}:{self._password}@127.0.0.1:{port}/{NAME}"
        command = [str(self.programs / "postgres"), "-D", _as_seen_by_server(self.data), "-k", str(sockets)]
        command += ["-p", str(port), f"--listen_addresses={'127.0.0.1' if tcp else ''}"]
        super().__init__("postgres", command, ENVIRONMENT, log, cwd=self.data, **server_account())

    def spawn(self) -> None:
        _drop_misleading_pid_file(self.data / "postmaster.pid")
        super().spawn()

    def ready(self) -> bool:
        try:
            with closing(psycopg2.connect(self.url, connect_timeout=2)) as connection:
                if self._password:
                    with connection, connection.cursor() as cursor:
                        cursor.execute(f"ALTER ROLE {NAME} PASSWORD %s", [self._password])
        except psycopg2.OperationalError:
            return False
        return True


def _check_owner(data: Path) -> None:
    """Root takes over its own files, such as a copied home, but taking a user's would lock that user out."""
    owner = data.stat().st_uid
    if owner not in (os.geteuid(), server_account().get("user")):
        raise LaunchError(f"{data} belongs to the user with id {owner}. Run Netledger as that user.")


def _drop_misleading_pid_file(file: Path) -> None:
    """After a crash another program can have the old server's id, and PostgreSQL would take it for the server."""
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        if psutil.Process(int(file.read_text().partition("\n")[0])).name() != "postgres":
            file.unlink()


def _as_seen_by_server(data: Path) -> str:
    """Root's server may not enter the folders above its data, so it is started inside and never passes them."""
    return "/proc/self/cwd" if server_account() and sys.platform == "linux" else str(data)


def _create_cluster(data: Path) -> None:
    """Build it aside and rename it, so that an interrupted start leaves no half-made database."""
    tools = programs("postgresql", MAJOR)
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if account := server_account():
        # initdb, unlike the server, needs an account with a name.
        account["user"] = pwd.getpwnam("nobody").pw_uid
        os.chown(draft, account["user"], account["group"])

    def run(program: str, *arguments: str, sql: str = "") -> None:
        env = {**ENVIRONMENT, "PGDATA": _as_seen_by_server(draft)}
        try:
            result = run_guarded([str(tools / program), *arguments], sql, cwd=draft, env=env, **account)
        except PermissionError as error:
            raise unreachable(error) from None
        if result.returncode:
            raise LaunchError(f"Could not create the database in {data}: {' '.join(result.stderr.split())}")

    run(
        "initdb",
        f"--username={NAME}",
        "--auth-local=trust",  # only the owner can enter the socket's folder
        "--auth-host=scram-sha-256",
        "--encoding=UTF8",
        # Unicode letter case, and an order that no update of the system's C library can change.
        "--locale-provider=builtin",
        "--builtin-locale=C.UTF-8",
        "--locale=C",
        f"--lc-ctype={'C.UTF-8' if sys.platform == 'linux' else 'UTF-8'}",
        *(f"--set={name}={value}" for name, value in SETTINGS.items()),
    )
    run("postgres", "--single", "--exit_on_error=on", "postgres", sql=f"CREATE DATABASE {NAME}")
    hand_over(draft)
    draft.rename(data)
