"""Each role as a command of its own, against shared servers."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psycopg2
import pytest
import requests

from scripts.launcher.postgres import Postgres
from scripts.launcher.valkey import Valkey
from tests.support.api import PASSWORD, Api
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

KEY = "the key that all machines share"


@pytest.fixture
def shared(clean_environment, monkeypatch, tmp_path):
    with Postgres(tmp_path / "servers") as postgres, Valkey(tmp_path / "servers") as valkey:
        given = {"DATABASE_URL": postgres.url, "REDIS_URL": valkey.url, "NETLEDGER_SECRET_KEY": KEY}
        for name, value in (given | {"NETLEDGER_ADMIN_PASSWORD": PASSWORD, "NETLEDGER_LEASE_SECONDS": "2"}).items():
            monkeypatch.setenv(name, value)
        yield postgres


@pytest.fixture
def signed_in():
    def sign_in():
        with suppress(requests.ConnectionError, requests.Timeout):
            return Api(f"http://127.0.0.1:{os.environ['SERVER_PORT']}").sign_in("admin", PASSWORD)

    return lambda: eventually(sign_in, 240)


@pytest.fixture
def plain(tmp_path):
    """Starts one of the libraries' own commands, as typed."""

    def start(line, **variables):
        program, *arguments = line.split()
        command = [Path(sys.executable).with_name(program), *arguments]
        options = {"cwd": tmp_path, "env": os.environ | variables, "stderr": subprocess.PIPE, "text": True}
        process = cleanup.enter_context(subprocess.Popen(command, **options))
        cleanup.callback(process.terminate)
        return process

    with ExitStack() as cleanup:
        yield start


def gunicorn():
    return f"gunicorn webapp.wsgi:app --no-control-socket -b 127.0.0.1:{os.environ['SERVER_PORT']}"


def test_the_roles_work_together_and_whoever_is_left_reports_the_others(shared, netledger, signed_in, dns, home):
    assert [each.process.wait(120) for each in [netledger("migrate"), netledger("migrate")]] == [0, 0]
    web, worker, scheduler = netledger("web"), netledger("worker", "--bulk", "1"), netledger("scheduler")
    api = signed_in()
    eventually(lambda: api.get("/api/status")["status"] == "ok", 240)
    api.register(dns)
    task = api.refresh()
    assert task["status"] == "completed"
    report = netledger("status", "--json")
    assert report.process.wait(120) == 0
    assert [(each["role"], each["queues"]) for each in json.loads(report.output)["processes"]] == [
        ("worker", ["bulk"]),
        ("worker", ["quick"]),
        ("web", []),
        ("scheduler", []),
    ]

    with Receiver() as receiver:
        api.post("/api/settings/webhooks", {"name": "Pager", "url": receiver.url})
        assert (worker.end(), scheduler.end()) == (0, 0)
        assert [each["role"] for each in api.get("/api/status")["processes"]] == ["web"]
        report = netledger("status")
        assert report.process.wait(120) == 1
        assert "No scheduled refresh" in report.output
        gone = {"scheduler", "worker:bulk", "worker:quick"}
        eventually(lambda: {each["sourceId"] for each in receiver.data("notification.raised")} >= gone, 240)

        netledger("worker", "--bulk", "1"), netledger("scheduler")
        eventually(lambda: {each["sourceId"] for each in receiver.data("notification.cleared")} >= gone, 240)
        assert api.items("/api/notifications") == []

    lines = [json.loads(line) for each in (web, worker, scheduler) for line in each.output.splitlines()]
    assert any("completed" in line["message"] for line in lines if line.get("task_id") == task["id"])
    assert [line for line in lines if line["level"] != "INFO" or "Scheduling" in line["message"]] == []
    assert not home.exists()


def test_the_libraries_own_commands_work(shared, netledger, plain, signed_in, dns):
    assert netledger("migrate").process.wait(120) == 0
    plain(gunicorn()), plain("dramatiq scripts.background -p 1"), plain("periodiq scripts.background")
    api = signed_in()
    api.synced(dns)
    eventually(lambda: api.get("/api/status")["status"] == "ok", 240)
    # A stream would take the only worker of a plain gunicorn for good.
    assert api.refusal("GET", "/api/events") == (503, "streams_unavailable")


def test_a_process_that_does_not_fit_the_database_says_why(shared, netledger, plain):
    assert "Run `netledger migrate`" in netledger("worker").refusal()
    assert "Set NETLEDGER_SECRET_KEY" in netledger("migrate", NETLEDGER_SECRET_KEY="").refusal()
    assert "Set REDIS_URL" in netledger("web", REDIS_URL="").refusal()
    assert netledger("migrate").process.wait(120) == 0

    other = {"NETLEDGER_SECRET_KEY": "another machine's key"}
    ours = [netledger(command, **other) for command in ("scheduler", "migrate")]
    lines = gunicorn(), "dramatiq scripts.background -p 1", "periodiq scripts.background"
    for process in [plain(line, **other) for line in lines]:
        assert "This secret key is not the one" in process.communicate(timeout=120)[1]
        assert process.returncode
    assert all("This secret key is not the one" in command.refusal() for command in ours)
    assert netledger("migrate", "--accept-new-key", **other).process.wait(120) == 0
    assert "This secret key is not the one" in netledger("web").refusal()

    with closing(psycopg2.connect(shared.url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "(9999) is newer" in netledger("web", **other).refusal()


def test_a_web_server_that_starts_without_its_database_makes_the_check_later(shared, netledger, plain):
    assert netledger("migrate").process.wait(120) == 0
    shared.stop()
    assert netledger("status").process.wait(120) == 3
    plain(gunicorn(), NETLEDGER_SECRET_KEY="another machine's key")

    def refusal():
        with (
            suppress(requests.ConnectionError, requests.Timeout),
            Api(f"http://127.0.0.1:{os.environ['SERVER_PORT']}") as api,
        ):
            return api.refusal("GET", "/api/public/base")

    assert eventually(refusal, 240) == (503, "database_unavailable")
    shared.start()
    assert refusal() == (503, "wrong_secret_key")


def test_status_starts_nothing_where_nothing_runs(netledger, home):
    report = netledger("status", "--json")
    assert (report.process.wait(120), json.loads(report.output)["status"]) == (3, "down")
    assert not home.exists()
