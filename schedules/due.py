from collections.abc import Callable
from datetime import datetime, timedelta

from core.config import config
from core.schedules import latest_boundary
from db import schedules

Schedule = Callable[[datetime, datetime], None]

ON_EVERY_TICK: list[Schedule] = []


def on_every_tick(schedule: Schedule) -> Schedule:
    """Declare a schedule. It is given the time of the tick, and the time at which its scheduler started."""
    ON_EVERY_TICK.append(schedule)
    return schedule


def claim_if_due(name: str, interval: timedelta, now: datetime, since: datetime) -> bool:
    """True once per boundary, however many schedulers tick, and never for one before `since`. Zero means off."""
    if not interval:
        return False
    schedule = schedules.lock(name, interval, since)
    boundary = latest_boundary(interval, now, config().timezone, schedule.anchor)
    if boundary <= max(since, schedule.last_boundary or since):
        return False
    schedule.last_boundary = boundary
    return True
