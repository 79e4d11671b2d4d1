"""Scheduled refreshes, from ticks at chosen times and from real schedulers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from actors.broker import in_worker
from core.config import config
from schedules.refresh import start_due_refreshes
from scripts.launcher.stack import Stack
from tests.support.api import Api
from tests.support.waiting import eventually


def at(clock):
    return datetime.fromisoformat(f"2026-05-01 {clock}+08:00")


@pytest.fixture
def tick(api, monkeypatch):
    """Ticks from four schedulers at once, with DHCP hourly and DNS off. Returns the tasks so far."""

    def send(clock, started="10:00"):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: in_worker(start_due_refreshes)(at(clock), at(started)), range(4)))
        return api.get("/api/refresh/tasks")["items"]

    hourly = replace(config(), dhcp_interval=timedelta(hours=1))
    monkeypatch.setattr("schedules.refresh.config", lambda: hourly)
    return send


def test_nothing_runs_at_start_up_and_each_boundary_runs_once(api, tick):
    assert tick("10:00") == tick("10:59") == []
    (task,) = tick("11:00")
    assert (task["type"], task.get("createdBy") or "") == ("runtime.refresh.dhcp.all", "")
    api.wait_for(task)
    assert len(tick("11:01")) == 1


def test_lost_ticks_are_made_up_once_but_not_by_a_scheduler_that_started_later(api, tick):
    assert tick("13:20", started="13:10") == []
    assert len(tick("13:20")) == 1


def test_a_boundary_that_meets_the_last_run_is_skipped(api, tick, dhcp):
    api.register(dhcp)
    gate = dhcp.hold(route="scopes")
    (task,) = tick("11:00")
    assert len(tick("12:00")) == 1
    gate.release()
    api.wait_for(task)
    assert len(tick("12:01")) == 1


def test_two_real_schedulers_start_one_refresh(tmp_path):
    env = {"RUNTIME_DNS_DEEP_SYNC_INTERVAL": "1m", "RUNTIME_DHCP_DEEP_SYNC_INTERVAL": "0"}
    with Stack(tmp_path, env=env, schedulers=2, bulk_workers=0) as stack, Api(stack.url) as api:
        api.sign_in("admin", stack.new_password)
        tasks = eventually(lambda: api.get("/api/refresh/tasks")["items"], seconds=150)
        api.wait_for(tasks[0])
        # Stopping lets the worker finish the other scheduler's tick.
        stack["quick-1"].stop()
        tasks = api.get("/api/refresh/tasks")["items"]
        assert {task["type"] for task in tasks} == {"runtime.refresh.dns.all"}
        assert len({task["createdAt"][:16] for task in tasks}) == len(tasks)
