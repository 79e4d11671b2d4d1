import stat
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest

from core.config import read_config
from scripts.launcher.environment import home_environment
from scripts.launcher.errors import LaunchError
from scripts.launcher.home import Occupant, announce, kept_secret, locked
from scripts.launcher.valkey import Valkey, ping_redis

pytestmark = pytest.mark.usefixtures("clean_environment")


def test_servers_are_started_for_the_occasion_and_stopped_after_it(home):
    with home_environment(read_config()) as variables:
        psycopg2.connect(variables["DATABASE_URL"]).close()
        assert ping_redis(variables["REDIS_URL"])
    assert variables["NETLEDGER_SECRET_KEY"] == (home / "secret-key").read_text().strip()
    with pytest.raises(psycopg2.OperationalError):
        psycopg2.connect(variables["DATABASE_URL"])


def test_only_the_server_whose_url_is_missing_is_started(home, tmp_path, monkeypatch):
    with Valkey(tmp_path / "other") as own:
        monkeypatch.setenv("REDIS_URL", own.url)
        with home_environment(read_config()) as variables:
            assert variables["REDIS_URL"] == own.url
    assert [log.name for log in (home / "logs").iterdir()] == ["postgres.log"]


def test_two_commands_at_once_take_turns():
    def command(_):
        with home_environment(read_config()) as variables:
            return ping_redis(variables["REDIS_URL"])

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(command, range(2))) == [True, True]


def test_a_url_that_the_running_stack_was_given_is_asked_for(home):
    with locked(home):
        announce(home, Occupant(1, "address", {"REDIS_URL": "embedded"}))
        with pytest.raises(LaunchError, match="started with DATABASE_URL"), home_environment(read_config()):
            pass


def test_a_secret_is_made_once_and_for_its_owner_only(home):
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(kept_secret, [home / "secret"] * 8))
    assert len(secret) >= 32
    assert [stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()] == [0o600]
