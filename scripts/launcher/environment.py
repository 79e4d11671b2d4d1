"""The variables that Netledger's processes need, and the servers behind them."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg2
import redis
from dotenv import load_dotenv

from core.config import Config, InvalidConfig, read_config
from scripts.launcher.errors import LaunchError
from scripts.launcher.home import SECRET_KEY, HomeInUse, kept_secret, locked
from scripts.launcher.postgres import Postgres
from scripts.launcher.process import START_SECONDS
from scripts.launcher.server import EmbeddedServer
from scripts.launcher.valkey import Valkey, ping_redis

SERVERS: dict[str, type[Postgres | Valkey]] = {"DATABASE_URL": Postgres, "REDIS_URL": Valkey}


def load_config() -> Config:
    """For every command: add `.env` in the current folder to the environment, which wins, and check the result."""
    try:
        # Passwords can hold "$", so nothing is expanded.
        load_dotenv(".env", interpolate=False, encoding="utf-8-sig")
        return read_config()
    except InvalidConfig as error:
        raise LaunchError(str(error)) from None
    except (OSError, ValueError) as error:
        raise LaunchError(f"Cannot read .env as UTF-8 text: {error}") from None


def given_variables(config: Config) -> dict[str, str]:
    """What the user's configuration settles, in the form that the launcher and its children read."""
    values = {
        "DATABASE_URL": config.database_url,
        "REDIS_URL": config.redis_url,
        "NETLEDGER_SECRET_KEY": config.secret_key,
        "NETLEDGER_TIMEZONE": config.timezone.key,
    }
    return {name: value for name, value in values.items() if value}


def with_home(home: Path, given: Mapping[str, str]) -> dict[str, str]:
    key = given.get("NETLEDGER_SECRET_KEY") or kept_secret(home / SECRET_KEY)
    return {**given, "NETLEDGER_HOME": str(home), "NETLEDGER_SECRET_KEY": key}


def known_key(config: Config) -> str | None:
    """The one that is given, or else the home's. None is made up."""
    kept = config.home / SECRET_KEY
    return config.secret_key or (kept_secret(kept) if kept.exists() else None)


def shared_variables(config: Config) -> dict[str, str]:
    """For a process that runs apart, which starts no server and makes up no key."""
    given = given_variables(config)
    if missing := sorted(SERVERS.keys() - given.keys()) + ([] if known_key(config) else ["NETLEDGER_SECRET_KEY"]):
        raise LaunchError(f"Set {', '.join(missing)}, the same on every machine. Or use `netledger up`.")
    _check_given_servers(given)
    return with_home(config.home, given)


def running_variables(config: Config) -> dict[str, str]:
    """Like `home_environment`, but starts and checks nothing."""
    given = given_variables(config)
    if SERVERS.keys() - given.keys():
        with ExitStack() as cleanup:
            borrowed = _take_or_borrow(config.home, cleanup) if config.home.exists() else None
        if borrowed is None:
            raise LaunchError(f"Netledger is not running from {config.home}.")
        given = _completed(given, borrowed)
    return given


def start_servers(
    home: Path, given: Mapping[str, str], cleanup: ExitStack, *, tcp: bool = False
) -> dict[str, EmbeddedServer]:
    """Check the servers whose URLs are given, and start the others. Returns those, by variable."""
    _check_given_servers(given)
    servers: dict[str, EmbeddedServer] = {}
    for variable, kind in SERVERS.items():
        if variable not in given:
            servers[variable] = server = kind(home, tcp=tcp)
            cleanup.callback(server.close)
            server.spawn()
    for running in servers.values():
        running.wait_until_ready()
    return servers


@contextmanager
def home_environment(config: Config) -> Iterator[dict[str, str]]:
    """For one-off commands: the variables to add to `os.environ`, valid until the block ends.

    They name the running stack's servers if it is up, or else servers started for the occasion.
    """
    given = with_home(config.home, given_variables(config))
    with ExitStack() as cleanup:
        borrowed = _take_or_borrow(config.home, cleanup) if SERVERS.keys() - given.keys() else {}
        if borrowed is None:
            yield given | {name: server.url for name, server in start_servers(config.home, given, cleanup).items()}
            return
        completed = _completed(given, borrowed)
        _check_given_servers(given)
        yield completed


def _completed(given: dict[str, str], borrowed: dict[str, str]) -> dict[str, str]:
    if missing := sorted(SERVERS.keys() - given.keys() - borrowed.keys()):
        raise LaunchError(f"Netledger was started with {' and '.join(missing)}. Set the same here.")
    return borrowed | given


def _take_or_borrow(home: Path, cleanup: ExitStack) -> dict[str, str] | None:
    """Lock the home and return None, or return the URLs of the stack that holds it. Waits for any other holder."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            cleanup.enter_context(locked(home))
        except HomeInUse as refusal:
            if refusal.occupant:
                return refusal.occupant.servers
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        else:
            return None


def _check_given_servers(given: Mapping[str, str]) -> None:
    # A library's complaint about a malformed URL quotes parts of it, which can be the password.
    malformed = "is not valid. Check its form, and percent-encode characters such as @ / ? # % in the password."
    if url := given.get("DATABASE_URL"):
        try:
            parts = psycopg2.extensions.parse_dsn(url)
            if _cuts_password(url):
                raise ValueError
            psycopg2.connect(**{"connect_timeout": "5", **parts}).close()
        except (ValueError, psycopg2.ProgrammingError):
            raise LaunchError(f"DATABASE_URL {malformed}") from None
        except psycopg2.Error as error:
            raise LaunchError(f"Cannot use the database of DATABASE_URL: {str(error).splitlines()[0]}") from None
    if url := given.get("REDIS_URL"):
        try:
            if _cuts_password(url):
                raise ValueError
            ping_redis(url)
        except (ValueError, TypeError):
            raise LaunchError(f"REDIS_URL {malformed}") from None
        except redis.RedisError as error:
            raise LaunchError(f"Cannot use the server of REDIS_URL: {error}") from None


def _cuts_password(url: str) -> bool:
    """Whether a bare separator in the password would make a piece of it pass for the host."""
    login = url.partition("://")[2].rpartition("@")[0]
    return any(separator in login.partition(":")[2] for separator in "@/?#")
