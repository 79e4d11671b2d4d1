"""Times as people type them, or paste them from logs. Whatever could mean two moments is refused."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from dateutil import parser

from core.errors import Invalid
from core.ledger import pasted
from core.messages import Phrase
from core.times import zone_named

UNREADABLE = Phrase(
    "invalid_time", "{text} cannot be read as a time. Write 2026-03-31 14:30, yesterday 14:30 or 2 hours ago."
)
NO_CLOCK = Phrase("invalid_time.clock", "{text} is a whole day. Add the time of day, such as 14:30.")
DAY_OR_MONTH = Phrase("invalid_time.order", "{text} could be {one} or {other}. Write the date in one of those forms.")
UNKNOWN_ZONE = Phrase(
    "invalid_time.zone", "{zone} does not name one time zone. Use UTC, an offset such as +08:00, or Europe/Berlin."
)
REPEATED = Phrase(
    "invalid_time.repeated", "{text} happened twice in {zone}, as the clocks went back. Add {one} or {other}."
)
SKIPPED = Phrase("invalid_time.skipped", "{text} did not happen in {zone}, as the clocks went forward.")

_UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_UNITS |= {"d": 86400, "day": 86400, "w": 604800, "week": 604800}
_UNITS |= {"秒": 1, "分钟": 60, "小时": 3600, "天": 86400, "周": 604800}
_AGO = re.compile(rf"(?:(?:now ?)?- ?)?(?:(\d{{1,6}}(?:\.\d+)?) ?|an? )({'|'.join(_UNITS)})s?( ago|前)?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_BACK = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_WEEKDAY_NUMBERS = {name[:length]: number for number, name in enumerate(_WEEKDAYS) for length in (3, 4, 5, None)}
_DAY_NAME = rf"(?:last )?({'|'.join((*_WEEKDAY_NUMBERS, *_DAYS_BACK))})"
_CLOCK = r"\d\d?(?::[\d:]+)? ?(?:[ap]m)?"
_NAMED_DAY = re.compile(rf"{_DAY_NAME},?(?: at)? ?({_CLOCK})?")
_SHORT_DATE = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d\d)(?:, ?| |$)")
# dateutil reads UTC+8 as eight hours west, and lets the machine's own zone explain abbreviations, so it sees no zones.
_ZONE = re.compile(
    r"(?P<rest>.*(?:\d:\d\d(?:[.,]\d+)?|t\d{4,6}|[ap]m)) ?"
    r"(?:(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?(?: \(.*\))?"
    r"|(?P<name>(?![ap]m\b)[a-z][a-z_/-]*)(?P<year> \d{4})?)"
)
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    # A plus that was not escaped in a URL arrives as a space.
    (r"(\dt[\d:.]+) (\d\d:?\d\d)$", r"\1+\2"),
    (r"(-\d\d [\d.]+:[\d:.]+) (\d\d:\d\d)$", r"\1+\2"),
    (r"(\d+) ?年 ?(\d+) ?月 ?(\d+) ?[日号] ?", r"\1-\2-\3 "),
    (r"(\d\d?) ?[点时] ?(\d\d?) ?分?(?: ?(\d\d?) ?秒)?", lambda clock: ":".join(filter(None, clock.groups()))),
    (r"(\d\d?) ?[点时](半?)", lambda clock: f"{clock[1]}:{30 if clock[2] else 0:02}"),
    (r" ?(?:上午|早上) ?([\d:]+)", r" \1am"),
    (r" ?(?:下午|晚上(?! ?12)) ?([\d:]+)", r" \1pm"),
    (r"\bnoon\b", "12:00"),
    (rf"^({_CLOCK}),? (?:on )?{_DAY_NAME}$", r"\2 \1"),
    (r"(?: @ |_)(?=\d\d?:)", " "),
    # Go names the zone after its offset.
    (r"( [+-]\d{4}) [a-z]{3,5}$", r"\1"),
    (r"(/\d{4}):", r"\1 "),
    (r"(\d) ?([ap])\.m\.", r"\1\2m"),
)


def parse_zone(name: str) -> tzinfo:
    try:
        return zone_named(name)
    except KeyError:
        raise Invalid(UNKNOWN_ZONE(zone=name)) from None


def parse_moment(typed: str, zone: tzinfo, now: datetime, *, clock: time | None = None) -> datetime:
    """`zone` is for a time that names none. `clock` is what a bare date means; without it, one is refused."""
    text = pasted.plain(typed).strip("[]\"' ")
    try:
        moment = _elapsed(text, now) or _on_the_clock(text, typed.strip(), zone, now, clock)
        if 1970 <= (moment := moment.astimezone(UTC)).year < 3000:
            return moment
    except (ValueError, ArithmeticError):
        pass
    raise Invalid(UNREADABLE(text=typed.strip()))


def _elapsed(text: str, now: datetime) -> datetime | None:
    if text == "now":
        return now
    if ago := _AGO.fullmatch(text):
        return now - timedelta(seconds=float(ago[1] or 1) * _UNITS[ago[2]])
    if epoch := re.fullmatch(r"@?(?:(\d{10}(?:\.\d+)?)|(\d{13}))", text):
        return datetime.fromtimestamp(float(epoch[1] or int(epoch[2]) / 1000), UTC)
    return None


def _on_the_clock(text: str, typed: str, zone: tzinfo, now: datetime, clock: time | None) -> datetime:
    for pattern, plain in _SPELLINGS:
        text = re.sub(pattern, plain, text).strip()
    if zoned := _ZONE.fullmatch(text):
        text, zone = zoned["rest"] + (zoned["year"] or ""), _zone_of(zoned)
    today = now.astimezone(zone).date()
    if named := _NAMED_DAY.fullmatch(text):
        day = named[1]
        back = _DAYS_BACK[day] if day in _DAYS_BACK else (today.weekday() - _WEEKDAY_NUMBERS[day]) % 7 or 7
        text = f"{today - timedelta(days=back)} {named[2] or ''}"
    elif short := _SHORT_DATE.match(text):
        text = f"{_only_date(short, typed)} {text[short.end() :]}"
    elif re.fullmatch(r"\d\d?(:[\d:.]+ ?([ap]m)?| ?[ap]m)", text):
        text = f"{today} {text}"
    local = _read(text, typed, now.astimezone(zone).replace(tzinfo=None), clock)
    first, second = local.replace(tzinfo=zone), local.replace(tzinfo=zone, fold=1)
    if first.utcoffset() == second.utcoffset():
        return first
    if first.astimezone(UTC) > second.astimezone(UTC):
        raise Invalid(SKIPPED(text=typed, zone=str(zone)))
    raise Invalid(REPEATED(text=typed, zone=str(zone), one=first.isoformat()[-6:], other=second.isoformat()[-6:]))


def _only_date(short: re.Match[str], typed: str) -> date:
    """Windows' DHCP log writes 03/31/26, which is one date whatever the order of its parts."""
    first, second, third = map(int, short.groups())
    dates = set()
    for year, month, day in ((third, first, second), (third, second, first), (first, second, third)):
        with suppress(ValueError):
            dates.add(date(2000 + year, month, day))
    if len(dates) > 1:
        one, other = sorted(dates)[-2:]
        raise Invalid(DAY_OR_MONTH(text=typed, one=str(one), other=str(other)))
    (only,) = dates
    return only


def _zone_of(zoned: re.Match[str]) -> tzinfo:
    if zoned["name"] in ("z", "utc", "gmt"):
        return UTC
    if zoned["name"] and "/" not in zoned["name"]:
        raise Invalid(UNKNOWN_ZONE(zone=zoned["name"].upper()))
    if zoned["name"]:
        return parse_zone(zoned["name"])
    offset = timedelta(hours=int(zoned["hours"]), minutes=int(zoned["minutes"] or 0))
    if offset > timedelta(hours=14):
        # No place has such an offset, so 14:30-15:00 is a span of time.
        raise ValueError(offset)
    return timezone(-offset if zoned["sign"] == "-" else offset)


def _read(text: str, typed: str, now: datetime, clock: time | None) -> datetime:
    """The parts that differ under two sets of defaults are those that the text leaves out."""
    defaults = map(datetime.fromisoformat, ("2000-01-01 00:00", "2004-03-03 01:00"))
    one, other = (parser.parse(text, default=default) for default in defaults)
    has_year = one.year == other.year
    if one.tzinfo or (one.month, one.day) != (other.month, other.day) or (has_year and str(one.year) not in text):
        raise ValueError(text)
    if one.hour != other.hour:
        if clock is None:
            raise Invalid(NO_CLOCK(text=typed))
        one = datetime.combine(one, clock)
    if not has_year:
        # As in syslog: the latest such day that is not still to come.
        one = one.replace(year=now.year - ((one.month, one.day) > (now.month, now.day)))
    if re.search(r"(?<![\d:./-])\d\d?[./-]\d\d?(?![\d:])", text) and one.day != one.month:
        with suppress(ValueError):
            swapped = one.replace(month=one.day, day=one.month)
            raise Invalid(DAY_OR_MONTH(text=typed, one=str(one.date()), other=str(swapped.date())))
    return one
