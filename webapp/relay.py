"""Relays the Redis stream to this process's event streams: one reader, and a bounded queue for each client."""

import logging
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import redis

from db.runtime import events
from db.runtime.events import Entry

logger = logging.getLogger(__name__)

# Batches that a client may fall behind by. Past that it is dropped, and catches up by reconnecting.
BACKLOG = 500

Inbox = queue.Queue[list[Entry] | None]


class Relay:
    def __init__(self) -> None:
        self._inboxes: set[Inbox] = set()
        newest = events.latest(1)
        self._position = newest[0].position if newest else events.START
        threading.Thread(target=self._read_forever, daemon=True).start()

    @contextmanager
    def subscribe(self) -> Iterator[Inbox]:
        """The inbox gets batches of entries, and None if the client was dropped."""
        inbox = Inbox()
        self._inboxes.add(inbox)
        try:
            yield inbox
        finally:
            self._inboxes.discard(inbox)

    def _read_forever(self) -> None:
        while True:
            try:
                entries = events.after(self._position, wait_seconds=3)
            except redis.RedisError as error:
                logger.warning("Events cannot be read: %s", error)
                time.sleep(1)
                continue
            if entries:
                self._position = entries[-1].position
                self._deliver(entries)

    def _deliver(self, entries: list[Entry]) -> None:
        for inbox in list(self._inboxes):
            if inbox.qsize() < BACKLOG:
                inbox.put(entries)
            else:
                self._inboxes.discard(inbox)
                inbox.put(None)


_starting = threading.Lock()
_start = cache(Relay)


def relay() -> Relay:
    with _starting:
        return _start()
