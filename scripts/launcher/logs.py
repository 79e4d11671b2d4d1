"""A child's output: all of it goes to a rotating file, and what needs attention also goes to `logger`."""

import logging
import re
import threading
from collections import deque
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import IO

logger = logging.getLogger("netledger.launcher")
logger.addHandler(logging.NullHandler())

FILE_BYTES = 10 * 1024 * 1024
# Anything but a routine line of Python's logging, so that a bare traceback is shown too.
NOT_ROUTINE = re.compile(r"^(?!.{0,120}\b(INFO|DEBUG)\b).*\S")


class Log:
    def __init__(self, folder: Path, name: str, alarming: re.Pattern[str] = NOT_ROUTINE) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path = folder / f"{name}.log"
        self._name = name
        self._alarming = alarming
        self._recent: deque[str] = deque(maxlen=1000)
        self._reader: threading.Thread | None = None

    def read(self) -> str:
        """The current file, earlier starts included."""
        return self.path.read_text(encoding="utf-8")

    def said(self, text: str) -> bool:
        """Whether a recent line of this start holds `text`."""
        return any(text in line for line in self._recent.copy())

    def summary(self) -> str:
        """For an error message: the last line, which usually names the cause, and where the rest is."""
        self.drain()
        lines = [line for line in self._recent.copy() if line.strip()]
        telling = [line for line in lines if self._alarming.search(line)] or lines
        return f"It said: {telling[-1].strip()} (see {self.path})" if telling else "It printed nothing."

    def follow(self, output: IO[bytes]) -> None:
        self._recent.clear()
        file = RotatingFileHandler(self.path, maxBytes=FILE_BYTES, backupCount=2, encoding="utf-8")
        self._reader = threading.Thread(target=self._copy, args=(output, file), daemon=True)
        self._reader.start()

    def drain(self) -> None:
        """Wait for the last lines of a process that has ended."""
        if self._reader:
            self._reader.join(timeout=1)

    def _copy(self, output: IO[bytes], file: logging.Handler) -> None:
        with output, closing(file):
            for raw in output:
                line = raw.decode(errors="replace").rstrip()
                file.handle(logging.makeLogRecord({"msg": line}))
                self._recent.append(line)
                if self._alarming.search(line):
                    logger.warning("%s: %s", self._name, line)
