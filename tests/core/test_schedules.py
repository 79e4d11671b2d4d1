from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from core.config import parse_interval
from core.schedules import latest_boundary, next_boundary


def runs(interval, start, hours, zone="Europe/Berlin"):
    """The local times at which a schedule that started at `start` runs, given a tick every five minutes."""
    zone = ZoneInfo(zone)
    anchor = datetime.fromisoformat(start).replace(tzinfo=zone).astimezone(UTC)
    ticks = [anchor + timedelta(minutes=minutes) for minutes in range(0, hours * 60, 5)]
    boundaries = {latest_boundary(parse_interval(interval), tick, zone, anchor) for tick in ticks}
    return [f"{boundary.astimezone(zone):%d %H:%M}" for boundary in sorted(boundaries) if boundary > anchor]


def test_an_interval_that_divides_a_day_follows_the_local_clock():
    assert runs("6h", "2026-05-01 10:20", 20, "Asia/Kolkata") == ["01 12:00", "01 18:00", "02 00:00", "02 06:00"]


def test_whole_days_fall_on_midnights_counted_from_the_start():
    assert runs("2d", "2026-05-01 10:20", 100) == ["03 00:00", "05 00:00"]


def test_any_other_interval_is_counted_from_the_epoch():
    assert runs("7h", "1970-01-02 00:10", 15, "UTC") == ["02 04:00", "02 11:00"]


@pytest.mark.parametrize(
    ("interval", "start", "hours", "expected"),
    [
        ("1h", "2026-03-29 00:30", 3, ["29 01:00", "29 03:00", "29 04:00"]),
        ("2h", "2026-03-29 00:30", 5, ["29 03:00", "29 04:00", "29 06:00"]),
        ("1h", "2026-10-25 01:30", 3, ["25 02:00", "25 02:00", "25 03:00"]),
        ("2h", "2026-10-25 01:30", 4, ["25 02:00", "25 04:00"]),
        ("1d", "2026-10-24 12:00", 48, ["25 00:00", "26 00:00"]),
    ],
)
def test_a_change_of_the_clocks_loses_and_doubles_no_run(interval, start, hours, expected):
    assert runs(interval, start, hours) == expected


def test_a_midnight_that_the_clocks_skip_still_has_its_run():
    assert runs("1d", "2026-09-05 12:00", 40, "America/Santiago") == ["06 01:00", "07 00:00"]


@pytest.mark.parametrize(
    ("interval", "now", "expected"),
    [
        (timedelta(hours=1), "2026-06-01T10:00:00+02:00", "2026-06-01T11:00:00+02:00"),
        (timedelta(minutes=30), "2026-06-01T10:29:59+02:00", "2026-06-01T10:30:00+02:00"),
        (timedelta(days=1), "2026-10-25T00:00:00+02:00", "2026-10-26T00:00:00+01:00"),
        (timedelta(days=3), "2026-01-05T12:00:00+01:00", "2026-01-07T00:00:00+01:00"),
    ],
)
def test_the_next_boundary_is_the_first_after_now(interval, now, expected):
    anchor = datetime.fromisoformat("2026-01-01T09:00:00+01:00")
    due = next_boundary(interval, datetime.fromisoformat(now), ZoneInfo("Europe/Berlin"), anchor)
    assert due == datetime.fromisoformat(expected)
