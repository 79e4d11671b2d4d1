"""What a process reads from its environment. Settings that admins change while it runs are in `core.settings`."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote
from zoneinfo import ZoneInfo

import platformdirs
import tzlocal

from core.addresses import Network
from core.proxies import parse_networks
from core.times import zone_named

T = TypeVar("T")

LANGUAGES = ("en", "zh")
MEGABYTE = 1024 * 1024


class InvalidConfig(Exception):
    """A variable holds a value that Netledger cannot use. The text names it and says what it accepts."""


@dataclass(frozen=True)
class Config:
    """`None` in the first four fields asks the launcher to provide the value."""

    database_url: str | None = field(repr=False)
    redis_url: str | None = field(repr=False)
    secret_key: str | None = field(repr=False)
    admin_password: str | None = field(repr=False)
    home: Path
    host: str
    port: int
    timezone: ZoneInfo
    language: str
    dns_interval: timedelta
    dhcp_interval: timedelta
    stream_length: int
    max_reply_bytes: int
    max_streamed_reply_bytes: int
    lease_seconds: int
    login_hours: int
    login_idle_hours: int
    log_retention_days: int
    history_retention_days: int
    metric_retention_days: int
    replica_grace: timedelta
    trusted_proxies: tuple[Network, ...]
    cors_origin: str | None


def parse_interval(text: str) -> timedelta:
    """Read `30m`, `2h` or `1d`. `0` means off and gives a zero interval."""
    match = re.fullmatch(r"0|(\d{1,5})\s*([mhd])", text.strip().lower())
    if not match:
        raise ValueError(text)
    unit = {"m": "minutes", "h": "hours", "d": "days", None: "days"}[match[2]]
    return timedelta(**{unit: int(match[1] or 0)})


def read_config() -> Config:
    """Read and check the environment. Raises `InvalidConfig`."""
    interval = "a whole number with m, h or d, such as 30m, 2h or 1d; or 0 for off"
    return Config(
        database_url=_database_url(),
        redis_url=_redis_url(),
        secret_key=_long_text("NETLEDGER_SECRET_KEY", 16),
        admin_password=_long_text("NETLEDGER_ADMIN_PASSWORD", 6),
        home=Path(_text("NETLEDGER_HOME") or platformdirs.user_data_dir("netledger")).expanduser().absolute(),
        host=_text("SERVER_HOST") or "127.0.0.1",
        port=_number("SERVER_PORT", 8080, 1, 65535),
        timezone=_parsed("NETLEDGER_TIMEZONE", zone_named, "an IANA name, such as Europe/Berlin")
        or ZoneInfo(tzlocal.get_localzone_name() or "UTC"),
        language=_parsed("NETLEDGER_LANGUAGE", _language, " or ".join(LANGUAGES)) or "en",
        dns_interval=_or(_parsed("RUNTIME_DNS_DEEP_SYNC_INTERVAL", parse_interval, interval), timedelta(days=1)),
        dhcp_interval=_or(_parsed("RUNTIME_DHCP_DEEP_SYNC_INTERVAL", parse_interval, interval), timedelta(hours=1)),
        stream_length=_number("METRIC_STREAM_MAXLEN", 10_000, 20, 10_000_000),
        max_reply_bytes=_number("NETLEDGER_MAX_REPLY_MB", 256, 1, 4096) * MEGABYTE,
        max_streamed_reply_bytes=_number("NETLEDGER_MAX_REPLY_MB", 1024, 1, 4096) * MEGABYTE,
        lease_seconds=_number("NETLEDGER_LEASE_SECONDS", 10, 2, 600),
        login_hours=_number("JWT_EXPIRE_HOURS", 24, 1, 8760),
        login_idle_hours=_number("SESSION_IDLE_TIMEOUT_HOURS", 12, 1, 8760),
        log_retention_days=_number("LOG_RETENTION_DAYS", 30, -36_500, 36_500),
        history_retention_days=_number("HISTORY_RETENTION_DAYS", 400, 0, 36_500),
        metric_retention_days=_number("METRIC_RETENTION_DAYS", 30, 0, 36_500),
        replica_grace=timedelta(minutes=_number("NETLEDGER_REPLICA_GRACE_MINUTES", 240, 0, 525_600)),
        trusted_proxies=_parsed("NETLEDGER_TRUSTED_PROXIES", parse_networks, "a list such as 127.0.0.1, 10.0.8.0/24")
        or (),
        cors_origin=_matching(
            "CORS_ORIGIN", r"(?ai)\*|https?://[\w.:\[\]-]+/?", "* or one origin, such as https://noc.test"
        ),
    )


@cache
def config() -> Config:
    """This process's configuration, read once."""
    return read_config()


def required(value: str | None, variable: str) -> str:
    """For values that `netledger up` provides and that a process started by hand must be given."""
    if value is None:
        raise InvalidConfig(f"{variable} is not set. Set it, or start Netledger with `netledger up`.")
    return value


def _text(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None


def _or(value: T | None, default: T) -> T:
    return default if value is None else value


def _parsed(variable: str, parse: Callable[[str], T], accepts: str) -> T | None:
    text = _text(variable)
    try:
        return None if text is None else parse(text)
    except (ValueError, KeyError):
        # The value is left out: URLs and keys hold secrets.
        raise InvalidConfig(f"{variable} is not valid. It accepts {accepts}.") from None


def _matching(variable: str, pattern: str, accepts: str) -> str | None:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return _parsed(variable, parse, accepts)


def _long_text(variable: str, length: int) -> str | None:
    return _matching(variable, f".{{{length},}}", f"text of at least {length} characters")


def _number(variable: str, default: int, low: int, high: int) -> int:
    def parse(text: str) -> int:
        if not low <= int(text) <= high:
            raise ValueError
        return int(text)

    return _or(_parsed(variable, parse, f"a whole number from {low} to {high}"), default)


def _language(text: str) -> str:
    return LANGUAGES[LANGUAGES.index(re.split("[-_]", text.lower())[0])]


def _database_url() -> str | None:
    """A libpq URL, from `DATABASE_URL` or else from ZoneLease's `DB_*` variables."""
    accepts = "a URL such as postgresql://user:password@host:5432/name"
    if url := _matching("DATABASE_URL", r"postgres(ql)?(\+psycopg2)?://\S*", accepts):
        return "postgresql://" + url.partition("://")[2]
    host, name, user, password = (_text(f"DB_{part}") for part in ("HOST", "NAME", "USER", "PASSWORD"))
    if not (host or name or user or password or _text("DB_PORT")):
        return None
    modes = "disable|allow|prefer|require|verify-ca|verify-full"
    mode = _matching("DB_SSLMODE", modes, modes.replace("|", ", ")) or "prefer"
    login = f"{quote(user or 'zonelease', safe='')}:{quote(password or '', safe='')}"
    address = f"{host or 'localhost'}:{_number('DB_PORT', 5432, 1, 65535)}"
    return f"postgresql://{login}@{address}/{quote(name or 'zonelease', safe='')}?sslmode={mode}"


def _redis_url() -> str | None:
    if url := _matching("REDIS_URL", r"(rediss?|unix)://\S+", "a URL such as redis://host:6379/0"):
        return url
    if address := _matching("REDIS_ADDR", r"[^/\s]+:\d+", "host:port"):
        password = _text("REDIS_PASSWORD")
        login = f":{quote(password, safe='')}@" if password else ""
        return f"redis://{login}{address}/{_number('REDIS_DB', 0, 0, 1023)}"
    return None
