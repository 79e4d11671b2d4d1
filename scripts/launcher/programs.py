"""The cache of server programs, shared by all of a user's homes."""

import fcntl
import os
import shutil
import sys
from pathlib import Path

import platformdirs

from scripts.launcher.errors import LaunchError
from scripts.launcher.guard import run_guarded


def cache_folder() -> Path:
    # Root's servers run as another user, who cannot enter root's own folders.
    default = platformdirs.site_cache_dir if os.geteuid() == 0 else platformdirs.user_cache_dir
    return Path(os.environ.get("NETLEDGER_CACHE") or default("netledger")).expanduser().absolute()


def programs(package: str, major: str) -> Path:
    """The `bin` folder of a conda-forge package, which is fetched if the cache does not hold all of it."""
    prefix = cache_folder() / f"{package}-{major}"
    complete = prefix / ".complete"
    if not complete.exists():
        _make_readable_folder(prefix.parent)
        with (prefix.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                # Programs have their folder compiled in, so they cannot be unpacked aside and then moved.
                shutil.rmtree(prefix, ignore_errors=True)
                _fetch(package, major, prefix, lock.fileno())
                complete.touch()
    return prefix / "bin"


def _make_readable_folder(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)


def _fetch(package: str, major: str, prefix: Path, lock: int) -> None:
    print(f"Fetching {package} {major} into {prefix.parent}. This happens once.", file=sys.stderr)
    channel = os.environ.get("NETLEDGER_CONDA_CHANNEL") or "conda-forge"
    # A process of its own gives the solver's memory back. It draws its progress bars on our terminal.
    command = [sys.executable, "-P", "-m", "scripts.launcher.download", channel, f"{package} {major}.*", str(prefix)]
    result = run_guarded(command, stderr=None, umask=0o022, pass_fds=[lock])
    if result.returncode:
        raise LaunchError(
            f"Could not fetch {package} {major}: {result.stdout or 'the download was interrupted'}. "
            "Check the network, or set DATABASE_URL and REDIS_URL to use servers of your own."
        )
