from datetime import timedelta

import pytest

from core.config import InvalidConfig, read_config


@pytest.fixture
def configured(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return read_config()

    return read


@pytest.mark.parametrize(("text", "minutes"), [("30m", 30), (" 2 H ", 120), ("1d", 1440), ("0", 0), ("", 60)])
def test_intervals_are_read_as_people_type_them(configured, text, minutes):
    assert configured(RUNTIME_DHCP_DEEP_SYNC_INTERVAL=text).dhcp_interval == timedelta(minutes=minutes)


def test_a_zone_and_a_language_may_be_spelled_loosely(configured):
    config = configured(NETLEDGER_TIMEZONE="asia/shanghai", NETLEDGER_LANGUAGE="zh_CN")
    assert (config.timezone.key, config.language) == ("Asia/Shanghai", "zh")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RUNTIME_DNS_DEEP_SYNC_INTERVAL", "45"),
        ("RUNTIME_DNS_DEEP_SYNC_INTERVAL", "-1h"),
        ("NETLEDGER_TIMEZONE", "Mars/Olympus"),
        ("SERVER_PORT", "70000"),
        ("DATABASE_URL", "mysql://me:hunter2@db/name"),
        ("NETLEDGER_SECRET_KEY", "hunter2"),
    ],
)
def test_an_invalid_value_names_its_variable_and_is_not_repeated(configured, name, value):
    with pytest.raises(InvalidConfig, match=f"{name} is not valid. It accepts") as error:
        configured(**{name: value})
    assert value not in str(error.value)


def test_zoneleases_variables_make_the_two_urls(configured):
    config = configured(DB_HOST="db", DB_USER="me", DB_PASSWORD="p@ss/", REDIS_ADDR="cache:6380", REDIS_DB="2")
    assert config.database_url == "postgresql://me:p%40ss%2F@db:5432/zonelease?sslmode=prefer"
    assert config.redis_url == "redis://cache:6380/2"
