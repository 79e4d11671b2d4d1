import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from scripts.launcher.server import free_port
from tests.support.waiting import eventually

SETTINGS = ("DATABASE_URL", "DB_", "REDIS_", "SERVER_", "NETLEDGER_")
KEPT = ("NETLEDGER_CACHE", "NETLEDGER_CONDA_CHANNEL")


@pytest.fixture
def home(tmp_path):
    """Closed to other users, with spaces, and far longer than a socket's path may be."""
    tmp_path.chmod(0o700)
    return tmp_path / ("a long name " * 10) / "家"


@pytest.fixture
def clean_environment(monkeypatch, home):
    for name in list(os.environ):
        if name.startswith(SETTINGS) and name not in KEPT:
            monkeypatch.delenv(name)
    monkeypatch.setenv("NETLEDGER_HOME", str(home))
    monkeypatch.setenv("SERVER_PORT", str(free_port()))


class Command:
    """A `netledger` command in progress."""

    def __init__(self, arguments, variables, folder, output):
        self._output = output
        with output.open("w") as file:
            self.process = subprocess.Popen(
                [Path(sys.executable).with_name("netledger"), *arguments],
                env=os.environ | variables,
                cwd=folder,
                stdout=file,
                stderr=file,
            )

    @property
    def output(self):
        return self._output.read_text()

    def wait_for(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, 180)
        assert text in self.output
        return self

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def end(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(90)

    def refusal(self):
        """The one line with which the command failed."""
        assert self.process.wait(120) == 1, self.output
        (line,) = self.output.splitlines()
        return line


@pytest.fixture
def netledger(clean_environment, tmp_path):
    """Starts the installed command in `tmp_path`. Keyword arguments are environment variables."""
    commands = []

    def start(*arguments, **variables):
        commands.append(Command(arguments, variables, tmp_path, tmp_path / f"output-{len(commands)}"))
        cleanup.callback(commands[-1].end)
        return commands[-1]

    with ExitStack() as cleanup:
        yield start
