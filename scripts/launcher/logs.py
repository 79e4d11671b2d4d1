"""A child's output: all of it is kept or passed on, and what needs attention also goes to `logger`, in words."""

import json
import logging
import re
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import IO

from core.config import MEGABYTE
from core.logs import FORMATTER

logger = logging.getLogger("netledger.launcher")
logger.addHandler(logging.NullHandler())

FILE_BYTES = 10 * MEGABYTE
# Anything but a routine line of Python's logging, so that a bare traceback is shown too.
NOT_ROUTINE = re.compile(r"^(?!.{0,120}\b(INFO|DEBUG)\b).*\S")


class Log:
    """Keeps the output in a rotating file."""

    def __init__(self, folder: Path, name: str, alarming: re.Pattern[str] = NOT_ROUTINE) -> None:
        self.path = folder / f"{name}.log"
        self.hint = f" (see {self.path})"
        self._name = name
        self._alarming = alarming
        self._opening: list[str] = []
        self._recent: deque[str] = deque(maxlen=1000)
        self._reader: threading.Thread | None = None
        self._open()

    def read(self) -> str:
        """The current file, earlier starts included."""
        return self.path.read_text(encoding="utf-8")

    def said(self, text: str) -> bool:
        """Whether one of the first thousand lines of this start holds `text`."""
        return any(text in line for line in self._opening)

    def summary(self) -> str:
        """For an error message: the last line, which usually names the cause, and where the rest is."""
        self.drain()
        lines = [line for line in self._recent.copy() if line.strip()]
        telling = [line for line in lines if self._alarming.search(line)] or lines
        return f"It said: {telling[-1].strip()}{self.hint}" if telling else "It printed nothing."

    def follow(self, output: IO[bytes]) -> None:
        self._opening = []
        self._recent.clear()
        self._reader = threading.Thread(target=self._copy, args=(self._lines(output),), daemon=True)
        self._reader.start()

    def drain(self) -> None:
        """Wait for the last lines of a process that has ended."""
        if self._reader:
            self._reader.join(timeout=1)

    def _open(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.touch()

    def _lines(self, output: IO[bytes]) -> Iterator[tuple[str, str]]:
        """Each as it came, and in words."""
        with output:
            for raw in output:
                line = raw.decode(errors="replace").rstrip()
                words = _in_words(line)
                self._recent.extend(words.splitlines())
                if len(self._opening) < 1000:
                    self._opening.append(words)
                yield line, words

    def _copy(self, lines: Iterator[tuple[str, str]]) -> None:
        with suppress(OSError), closing(_File(self.path)) as file:
            for line, words in lines:
                file.handle(logging.makeLogRecord({"msg": line}))
                if self._alarming.search(words):
                    logger.warning("%s: %s", self._name, words)


class PassedOn(Log):
    """Keeps no file. A service manager gets every line as JSON, and a terminal gets it in words."""

    def __init__(self, name: str) -> None:
        super().__init__(Path(), name)
        self.hint = ""

    def _open(self) -> None:
        pass

    def _copy(self, lines: Iterator[tuple[str, str]]) -> None:
        for line, words in lines:
            if sys.stderr.isatty():
                line = f"{self._name}: {words}"
            elif line == words:
                level = "WARNING" if self._alarming.search(line) else "INFO"
                line = FORMATTER.format(logging.makeLogRecord({"name": self._name, "levelname": level, "msg": line}))
            # A child blocks once nobody reads its pipe, so reading goes on whatever becomes of the line.
            with suppress(OSError):
                sys.stderr.write(f"{line}\n")


class _File(RotatingFileHandler):
    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=FILE_BYTES, backupCount=2, encoding="utf-8", delay=True)

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """On a full disk the line is lost. The terminal still gets it if it matters."""


def _in_words(line: str) -> str:
    try:
        record = json.loads(line)
        words = f"{record['level']} {record['message']}"
    except (ValueError, LookupError, TypeError):
        return line
    task = f" (task {record['task_id']})" if "task_id" in record else ""
    return f"{words}{task}\n{record.get('exception', '')}".rstrip()
