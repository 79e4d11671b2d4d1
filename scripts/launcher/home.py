"""The home folder: its lock, and the secrets that are made once and kept there."""

import fcntl
import json
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from scripts.launcher.errors import LaunchError

SECRET_KEY = "secret-key"
BACKUPS = "backups"


@dataclass(frozen=True)
class Occupant:
    """A running stack, as it describes itself to other commands. `servers` holds its embedded servers' URLs."""

    pid: int
    url: str
    servers: dict[str, str]


class HomeInUse(LaunchError):
    """`occupant` is None while the other process is starting, or if it is a one-off command."""

    def __init__(self, home: Path, occupant: Occupant | None) -> None:
        if occupant:
            text = f"Netledger is already running from {home}, at {occupant.url} (process {occupant.pid})."
        else:
            text = f"Another Netledger command is using {home}."
        super().__init__(f"{text} Stop it, or set NETLEDGER_HOME to another folder.")
        self.occupant = occupant


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Hold the home, or raise `HomeInUse`. The system frees the lock if this process dies."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "lock").touch(mode=0o600)
    with (home / "lock").open("r+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            text = file.read()
            raise HomeInUse(home, Occupant(**json.loads(text)) if text else None) from None
        file.truncate()
        yield


def announce(home: Path, occupant: Occupant) -> None:
    """For the holder of the lock."""
    (home / "lock").write_text(json.dumps(asdict(occupant)))


def replace_secret(path: Path, secret: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(secret, file=draft, flush=True)
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def kept_secret(path: Path, size: int = 32) -> str:
    """Read a secret, first making it from `size` random bytes if there is none. Only its owner may read the file."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link appears whole or not at all, and never replaces the secret of a start that got there first.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(size), file=draft, flush=True)
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    if secret := path.read_text().strip():
        return secret
    raise LaunchError(f"{path} is empty. Restore it from a backup, or delete it to have a new one made.")
