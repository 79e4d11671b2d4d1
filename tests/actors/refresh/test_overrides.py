"""A server's own interval, concurrency, calls per second and zones to leave out."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from core.config import config
from schedules import refresh as schedules
from scripts.fleet import Record
from tests.support.waiting import eventually


def with_zones(fleet, name, count):
    agent = fleet.add_dns(name)
    for number in range(count):
        agent.put_zone(f"z{number}.test", [Record(f"pc{host}", "A", f"10.0.0.{host}") for host in range(12)])
    return agent


def test_a_server_follows_its_own_interval_and_a_paused_one_none(api, fleet, monkeypatch):
    options = {
        "usual": {},
        "often": {"refreshIntervalMinutes": 15},
        "never": {"refreshIntervalMinutes": 0},
        "paused": {"paused": True},
        "both": {"paused": True, "refreshIntervalMinutes": 15},
    }
    for name, fields in options.items():
        api.register(with_zones(fleet, name, 1), **fields)
    monkeypatch.setattr(schedules, "config", lambda: replace(config(), dns_interval=timedelta(hours=1)))
    # Far ahead, so that the stack's own scheduler finds every boundary taken.
    started = datetime(2100, 1, 1, 0, 1, tzinfo=UTC)

    def synced_at(minutes):
        fleet.forget_calls()
        for schedule in (schedules.start_due_refreshes, schedules.start_due_syncs) * 2:
            schedule(started + timedelta(minutes=minutes), started)
        for task in api.get("/api/refresh/tasks")["items"]:
            api.wait_for(task)
        return [name for name, agent in fleet.agents.items() for call in agent.calls if call.path == "/health"]

    assert [synced_at(minutes) for minutes in (14, 15, 59)] == [["often"], [], ["usual", "often"]]
    assert [agent["name"] for agent in api.refresh()["payload"]["agentResults"]] == ["never", "often", "usual"]


@pytest.mark.parametrize("concurrency", [1, 5])
def test_a_server_gets_its_own_number_of_calls_at_once(api, fleet, concurrency):
    agent = with_zones(fleet, "dc1", 8)
    gates = [agent.hold(target=f"z{number}.test") for number in range(8)]
    task = api.post(f"/api/servers/{api.register(agent, concurrency=concurrency)['id']}/sync")
    eventually(lambda: sum(gate.arrived.is_set() for gate in gates) >= concurrency)
    agent.latency = 0.05
    for gate in gates:
        gate.release()
    assert (api.wait_for(task)["status"], agent.peak_in_flight) == ("completed", concurrency)


def test_calls_per_second_hold_across_lanes(api, fleet):
    agent = with_zones(fleet, "dc1", 12)
    began = time.monotonic()
    api.synced(agent, concurrency=6, callsPerSecond=5)
    # The first call may come at the end of its fifth of a second, and the last at the start of its own.
    assert time.monotonic() - began >= (len(agent.calls) - 2) / 5 >= 2
    api.assert_equals(fleet)


def test_zones_that_are_left_out_are_not_read_and_leave_without_an_alarm(api, fleet):
    agent = with_zones(fleet, "dc1", 12)
    path = f"/api/servers/{api.synced(agent)['id']}"
    api.put(path, {"excludedZones": ["Z1*.test", "z2.test."]})
    fleet.forget_calls()
    assert api.run(f"{path}/sync")["status"] == "completed"
    kept = {f"z{number}.test" for number in (0, *range(3, 10))}
    assert {zone["name"] for zone in api.items("/api/dns/zones")} == kept
    assert {call.target for call in agent.calls if call.target} == kept
    assert api.items("/api/notifications") == []
    api.put(path, {"excludedZones": []})
    api.run(f"{path}/sync")
    api.assert_equals(fleet)
