"""Ties a child and its descendants to the launcher's life."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# A shell leads the child's process group and reads a pipe from the launcher. The pipe closes however the launcher
# ends, even by SIGKILL. The shell then signals the child ($1), removes its scratch folder ($2) and kills the group.
SCRIPT = """
trap '' HUP INT TERM
read child; read _
kill -s "$1" "$child"; kill -s CONT 0
for _ in $(seq 30); do [ "$1" != KILL ] && kill -0 "$child" && sleep 0.1 || break; done
[ -z "$2" ] || rm -rf "$2"
kill -s KILL 0
"""


class Guard:
    """Starts one child. If the launcher dies, the child gets `orphan_signal` and three seconds to act on it."""

    def __init__(self, orphan_signal: signal.Signals = signal.SIGKILL, scratch: Path | None = None) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", SCRIPT, "netledger-guard", orphan_signal.name.removeprefix("SIG"), scratch or ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            process_group=0,
        )

    def start(self, command: Sequence[str], **popen: Any) -> subprocess.Popen[bytes]:
        child: subprocess.Popen[bytes] = subprocess.Popen(command, process_group=self._shell.pid, **popen)
        assert self._shell.stdin
        self._shell.stdin.write(b"%d\n" % child.pid)
        return child

    def kill_group(self) -> None:
        with suppress(ProcessLookupError), self._shell:
            os.killpg(self._shell.pid, signal.SIGKILL)


def run_guarded(command: Sequence[str], feed: str = "", **popen: Any) -> subprocess.CompletedProcess[str]:
    """Run a command to its end, with `feed` as its input, and capture what it prints."""
    guard = Guard()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        child = guard.start(command, **{**pipes, **popen})
        printed = child.communicate(feed.encode())
    finally:
        guard.kill_group()
    stdout, stderr = ((text or b"").decode(errors="replace").strip() for text in printed)
    return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)
