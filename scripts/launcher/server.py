"""What embedded PostgreSQL and Valkey have in common: a private socket, and no root privileges."""

import os
import pwd
import socket
import tempfile
from pathlib import Path
from typing import Any, Self

from scripts.launcher.errors import LaunchError
from scripts.launcher.process import Process

# Distributions and systemd hand out none of these ids, and containers map them.
SPARE_IDS = range(65520, 65532)


class EmbeddedServer(Process):
    """As a context manager it starts the server, and at the end stops it and removes its socket.

    `url` stays the same across restarts. With `tcp=True` the server also listens on loopback, at `tcp_url`,
    behind a random password.
    """

    url: str
    tcp_url: str | None = None

    def _make_socket_folder(self) -> Path:
        # Not in the home or in TMPDIR: a socket's path holds about 100 bytes, and the server's user must reach it.
        self._sockets = tempfile.TemporaryDirectory(prefix="netledger-", dir="/tmp", ignore_cleanup_errors=True)
        self.scratch = Path(self._sockets.name)
        hand_over(self.scratch)
        return self.scratch

    def spawn(self) -> None:
        try:
            super().spawn()
        except PermissionError as error:
            raise unreachable(error) from None

    def close(self) -> None:
        self.stop()
        self._sockets.cleanup()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def unreachable(error: PermissionError) -> LaunchError:
    return LaunchError(
        f"The servers' user may not run {error.filename}. Set NETLEDGER_CACHE to a folder that every user can read."
    )


def server_account() -> dict[str, Any]:
    """`Popen` arguments that take root's privileges away. The id is no account's, so no local user shares it."""
    if os.geteuid() != 0:
        return {}
    spare = min(set(SPARE_IDS) - {account.pw_uid for account in pwd.getpwall()})
    return {"user": spare, "group": spare, "extra_groups": []}


def hand_over(folder: Path) -> None:
    """Give one of our folders to the servers' user."""
    account = server_account()
    if account and folder.stat().st_uid != account["user"]:
        # The folder itself comes last, so that an interrupted run is done again.
        for path in [*folder.rglob("*"), folder]:
            os.chown(path, account["user"], account["group"], follow_symlinks=False)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
