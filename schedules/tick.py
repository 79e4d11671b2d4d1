"""periodiq sends one tick a minute, and each schedule works out from it whether it is due.

Cron lines cannot say "every 90 minutes", and they skip or repeat times when the clocks change.
"""

import signal
import sys
from datetime import datetime
from typing import Any

import dramatiq
from periodiq import PeriodiqMiddleware, cron

from actors.broker import QUICK, broker, declare, in_worker
from actors.presence import Presence
from core.discovery import modules_of
from core.times import now
from db.heartbeats import SCHEDULER, Member
from schedules.due import ON_EVERY_TICK


class StampTicks(dramatiq.Middleware):
    """Gives each tick the scheduler's times, as periodiq sends no arguments."""

    def __init__(self) -> None:
        self._started_at = now()

    def before_enqueue(self, broker: dramatiq.Broker, message: dramatiq.Message[Any], delay: int) -> None:
        if message.actor_name == tick.__name__:
            message.kwargs.update(at=message.options["scheduled_at"], since=self._started_at.isoformat())


class SchedulerPresence(dramatiq.Middleware):
    """periodiq has no hook for its start, but it sends a tick at once."""

    _is_present = False

    def after_enqueue(self, broker: dramatiq.Broker, message: dramatiq.Message[Any], delay: int) -> None:
        if message.actor_name == tick.__name__ and not self._is_present:
            self._is_present = True
            # An orderly exit takes the heartbeat away.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            Presence(Member(SCHEDULER)).start()


def tick(at: str, since: str) -> None:
    for schedule in ON_EVERY_TICK:
        in_worker(schedule)(datetime.fromisoformat(at), datetime.fromisoformat(since))


def declare_tick() -> None:
    modules_of("schedules")
    broker().add_middleware(PeriodiqMiddleware(skip_delay=30))
    broker().add_middleware(StampTicks())
    broker().add_middleware(SchedulerPresence())
    declare(tick, QUICK, periodic=cron("* * * * *"))
