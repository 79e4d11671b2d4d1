"""A database that is full or down."""

import shutil
from types import SimpleNamespace

import psycopg2

from tests.support.waiting import eventually
from webapp import errors

FULL = """CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END $$;
    CREATE TRIGGER no_space BEFORE INSERT ON tasks FOR EACH ROW EXECUTE FUNCTION no_space()"""


def test_a_full_disk_is_named_and_work_goes_on_once_there_is_space(api, database, dns):
    api.register(dns)
    database.rows(FULL)
    try:
        answer = api.send("POST", "/api/refresh")
        assert (answer.status_code, answer.json()["error"]) == (503, "disk_full")
        assert api.get("/api/servers")["total"] == 1
    finally:
        database.rows("DROP FUNCTION no_space CASCADE")
    assert api.refresh()["status"] == "completed"


def test_an_embedded_database_that_a_full_disk_has_stopped_is_reported_as_full(database, stack, monkeypatch):
    monkeypatch.setattr(errors, "config", lambda: SimpleNamespace(home=stack.home))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    assert errors.explain(psycopg2.OperationalError("no connection"))[:2] == (503, errors.DATABASE_FULL())


def test_a_database_that_is_down_is_named_everywhere_and_its_return_needs_no_restart(api, stack, dns):
    api.register(dns)
    web = stack["web"].pids
    stack["postgres"].stop()
    try:
        for method, path in (("GET", "/api/servers"), ("POST", "/api/refresh"), ("GET", "/metrics")):
            assert api.refusal(method, path) == (503, "database_unavailable")
        page = api.send("GET", "/status")
        assert (page.status_code, "PostgreSQL cannot be reached" in page.text) == (503, True)
        assert api.get("/api/health")["status"] == "degraded"
    finally:
        stack["postgres"].start()
    assert api.refresh()["status"] == "completed"
    eventually(lambda: api.get("/api/status")["status"] == "ok")
    assert (stack["web"].pids, api.items("/api/notifications")) == (web, [])
