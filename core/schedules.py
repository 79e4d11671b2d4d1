"""When a repeating refresh is due."""

from bisect import bisect_right
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from core.times import EPOCH

DAY = timedelta(days=1)


def latest_boundary(interval: timedelta, now: datetime, zone: ZoneInfo, anchor: datetime) -> datetime:
    """The last time, at or before `now`, at which a schedule with this interval was due. In UTC.

    - An interval that divides a day follows the local clock from midnight.
    - Whole days fall on local midnights, counted from the local date of `anchor`.
    - Any other interval is counted from the Unix epoch.
    """
    now = now.astimezone(UTC)
    today = now.astimezone(zone).date()
    if not interval % DAY:
        days_over = (today - anchor.astimezone(zone).date()).days % interval.days
        return _instants(today - days_over * DAY, timedelta(), zone)[0]
    if DAY % interval:
        return now - (now - EPOCH) % interval
    # The hour that repeats in autumn is a real hour: short intervals keep running through it, long ones run once.
    repeats = 2 if interval <= timedelta(hours=1) else 1
    return max(
        instant
        for day in (today - DAY, today)
        for step in range(DAY // interval)
        for instant in _instants(day, step * interval, zone)[:repeats]
        if instant <= now
    )


def next_boundary(interval: timedelta, now: datetime, zone: ZoneInfo, anchor: datetime) -> datetime:
    """The first time after `now` at which it is due."""
    minute = timedelta(minutes=1)
    start = now.astimezone(UTC).replace(second=0, microsecond=0)
    # A change of the clocks can stretch an interval.
    ahead = range(2 * interval // minute + 120)
    steps = bisect_right(ahead, now, key=lambda step: latest_boundary(interval, start + step * minute, zone, anchor))
    return start + steps * minute


def _instants(day: date, clock: timedelta, zone: ZoneInfo) -> list[datetime]:
    """When the local clock shows this time: twice if it repeats, and just after the gap if it is skipped."""
    wall = datetime.combine(day, time(), zone) + clock
    first, second = wall.astimezone(UTC), wall.replace(fold=1).astimezone(UTC)
    return [first, second] if second > first else [first]
