from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def rfc3339(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def zone_named(name: str) -> ZoneInfo:
    """An IANA name, in any letter case. Raises `KeyError`."""
    return ZoneInfo(_zone_names()[name.strip().lower()])


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
