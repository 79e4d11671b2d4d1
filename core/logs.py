"""Each process logs one JSON object a line, with the id of the task that the thread is working on."""

import logging
import uuid
from contextvars import ContextVar

from pythonjsonlogger.msgspec import MsgspecFormatter

current_task: ContextVar[uuid.UUID | None] = ContextVar("current_task", default=None)

REPEAT_SECONDS = 60
FORMATTER = MsgspecFormatter(
    ["levelname", "name", "process", "message"],
    rename_fields={"levelname": "level", "name": "logger", "process": "pid", "exc_info": "exception"},
    timestamp="time",
)


def log_as_json() -> None:
    """Replaces what `dramatiq` or `periodiq` set up, but keeps the level that their `--verbose` chose."""
    handler = logging.StreamHandler()
    handler.setFormatter(FORMATTER)
    handler.addFilter(_add_task)
    handler.addFilter(SpareRepeats())
    logging.basicConfig(handlers=[handler], level=min(logging.getLogger().level, logging.INFO), force=True)
    logging.getLogger("periodiq").addFilter(lambda record: not record.msg.startswith(("Scheduling ", "Processing ")))


class SpareRepeats(logging.Filter):
    """Lets the same warning through once a minute. An outage would otherwise push its own cause out of the log."""

    def __init__(self) -> None:
        self._since = 0.0
        self._seen: set[object] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        if record.created - self._since > REPEAT_SECONDS:
            self._since, self._seen = record.created, set()
        warning = record.getMessage(), current_task.get()
        is_new = warning not in self._seen
        self._seen.add(warning)
        return is_new


def _add_task(record: logging.LogRecord) -> bool:
    if task_id := current_task.get():
        record.task_id = str(task_id)
    return True
