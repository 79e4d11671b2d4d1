"""Every process shows that it is alive, and watches for the workers and the scheduler: any of them may be the last."""

import atexit
import threading
from collections.abc import Sequence
from typing import Any

import dramatiq

from actors import webhook_delivery
from actors.broker import BULK, QUICK, in_worker
from actors.duties import repeat
from actors.watch import PLATFORM
from core.messages import Message, Phrase
from db import events, heartbeats, notifications
from db.app import transaction
from db.heartbeats import SCHEDULER, WORKER, Member

NO_SCHEDULER_TITLE = Phrase("no_scheduler.title", "No scheduler is running")
NO_SCHEDULER = Phrase("no_scheduler", "No scheduled refresh or collection starts until `netledger scheduler` runs.")
NO_WORKER_TITLE = Phrase("no_worker.title", "No worker serves the {queue} queue")
NO_WORKER = Phrase("no_worker", "Work on the {queue} queue waits until `netledger worker` runs.")

PATIENCE_BEATS = 6
QUEUES = (BULK, QUICK)
NEEDED = (SCHEDULER, *(f"{WORKER}:{queue}" for queue in QUEUES))


def missing(alive: Sequence[Any]) -> dict[str, tuple[Message, Message]]:
    """A title and a text for each of `NEEDED` that no living process provides."""
    served = {queue for process in alive for queue in process.queues}
    gaps = {
        f"{WORKER}:{queue}": (NO_WORKER_TITLE(queue=queue), NO_WORKER(queue=queue))
        for queue in QUEUES
        if queue not in served
    }
    if not any(process.role == SCHEDULER for process in alive):
        gaps[SCHEDULER] = NO_SCHEDULER_TITLE(), NO_SCHEDULER()
    return gaps


class Presence:
    def __init__(self, member: Member) -> None:
        self._member = member
        self._left = threading.Event()
        self._beating = threading.Lock()
        self._misses: dict[str, int] = {}
        self._workers_are_gone = False

    def start(self) -> None:
        in_worker(self.beat)()
        repeat(self.beat, heartbeats.beat_seconds(), until=self._left)
        repeat(self._stand_in, heartbeats.beat_seconds(), until=self._left)
        atexit.register(self.stop)

    def stop(self) -> None:
        if not self._left.is_set():
            self._left.set()
            in_worker(self._leave)()

    def beat(self) -> None:
        """Only what this process has missed for several beats in a row raises an alarm.

        So there is none at a start, nor after an outage of the database, during which nobody could beat.
        """
        misses, self._misses = self._misses, {}
        with self._beating, transaction():
            if self._left.is_set():
                return
            heartbeats.beat(self._member)
        with transaction():
            alive = heartbeats.alive()
            gaps = missing(alive)
            misses = {service: misses.get(service, 0) + 1 for service in gaps}
            _notify(gaps, overdue=[service for service, count in misses.items() if count > PATIENCE_BEATS])
        self._misses = misses
        self._workers_are_gone = not any(process.role == WORKER for process in alive)

    def _stand_in(self) -> None:
        """The news that no worker is left cannot wait for a worker."""
        if self._workers_are_gone:
            webhook_delivery.deliver_due()

    def _leave(self) -> None:
        with self._beating, transaction():
            heartbeats.leave(self._member)


class WorkerPresence(dramatiq.Middleware):
    def after_worker_boot(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        queues = [queue for queue in QUEUES if queue in (worker.consumer_whitelist or QUEUES)]
        self._presence = Presence(Member(WORKER, queues, worker.worker_threads))
        self._presence.start()

    def before_worker_shutdown(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        self._presence.stop()


def _notify(gaps: dict[str, tuple[Message, Message]], overdue: Sequence[str]) -> None:
    shown = notifications.shown_of(PLATFORM).intersection(NEEDED)
    recovered, new = sorted(shown - gaps.keys()), sorted(set(overdue) - shown)
    for service in recovered:
        notifications.dismiss(PLATFORM, service)
    for service in new:
        notifications.notify(PLATFORM, service, "critical", *gaps[service], service=service, status="offline")
    if recovered or new:
        events.emit_updated()
