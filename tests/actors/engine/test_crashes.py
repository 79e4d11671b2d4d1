"""A refresh ends, with an exact snapshot, whatever breaks under it."""

import signal

import pytest

from actors.broker import BULK, send
from actors.engine.advance import wake_task
from scripts.fleet import Lease, Record
from tests.support.waiting import eventually

BULK_WORKERS = ("bulk-1", "bulk-2")


@pytest.fixture
def midway(api, fleet, dns, dhcp):
    """A first refresh that has stored some targets, and waits at a gate for one zone."""
    for number in range(12):
        dns.put_zone(f"z{number}.test", [Record(f"h{host}", "A", f"10.1.{number}.{host}") for host in range(20)])
        dhcp.put_scope(f"10.2.{number}.0/24", leases=[Lease(f"10.2.{number}.9", f"02005e0000{number:02x}")])
    api.register(dns)
    api.register(dhcp)
    gate = dns.hold(route="records", target="z5.test")
    task = api.post("/api/refresh")
    assert gate.arrived.wait(30)
    return task, gate


@pytest.fixture
def assert_completes(api, fleet, database):
    def check(task):
        eventually(lambda: api.send("GET", "/api/servers").ok)
        assert api.wait_for(task, timeout=30)["status"] == "completed"
        api.assert_equals(fleet)
        assert database.value("SELECT count(*) FROM tasks WHERE status IN ('queued', 'running')") == 0
        assert database.count("holds") == database.count("records_history") == 0

    return check


@pytest.mark.parametrize("crashed", [BULK_WORKERS, ("postgres",), ("valkey",), None], ids=str)
def test_a_refresh_survives_sigkill(stack, midway, assert_completes, crashed):
    task, gate = midway
    for name in crashed or list(stack.processes):
        stack[name].kill()
    gate.release()
    stack.start()
    assert_completes(task)


def test_a_task_whose_message_went_with_redis_still_runs(api, stack, dns, assert_completes):
    api.register(dns)
    stack["quick-1"].stop()
    task = api.post("/api/refresh")
    stack["valkey"].kill()
    stack.start()
    assert_completes(task)


def test_an_emptied_redis_admits_no_duplicate_and_a_dead_one_no_new_work(api, stack, midway, assert_completes):
    task, gate = midway
    stack["valkey"].kill()
    assert api.refusal("POST", "/api/refresh") == (503, "runtime_lock_unavailable")
    stack.start()
    assert api.refusal("POST", "/api/refresh") == (409, "refresh_running")
    gate.release()
    assert_completes(task)


def test_sigterm_hangs_up_and_hands_units_back_without_waiting_for_their_lease(
    stack, database, midway, assert_completes
):
    task, gate = midway
    for name in BULK_WORKERS:
        stack[name].stop()
    assert gate.abandoned.is_set()
    assert database.count("lanes") == 0
    assert database.rows("SELECT status, attempts FROM units WHERE subject = 'z5.test'") == [("queued", 0)]
    gate.release()
    stack.start()
    assert_completes(task)


def test_repeated_messages_cause_no_repeated_read(api, dns, midway, assert_completes):
    task, gate = midway
    for server in api.items("/api/servers") * 10:
        wake_task(task["id"])
        send("run_lane", BULK, server["id"], BULK)
    gate.release()
    assert_completes(task)
    assert sorted(call.target for call in dns.calls if call.route == "records") == sorted(dns.zones)
    assert dns.peak_in_flight <= 3


def test_a_worker_that_lost_its_lease_cannot_commit(api, database, dns):
    server = api.synced(dns)
    dns.change_zone("corp.test", add=[Record("stale", "A", "10.0.0.8")])
    stale_reply = dns.hold(route="records", moment="after", times=1)
    task = api.post(f"/api/servers/{server['id']}/sync")
    assert stale_reply.arrived.wait(30)

    second_read = dns.hold(route="records")
    database.rows("DELETE FROM lanes")
    stale_reply.release()
    assert second_read.arrived.wait(30)
    assert "stale" not in {record["name"] for record in api.records("corp.test")}
    second_read.release()
    assert api.wait_for(task)["status"] == "completed"


def test_a_frozen_worker_is_overtaken_and_changes_nothing_when_it_thaws(api, stack, fleet, database, dns):
    server = api.synced(dns)
    stack["bulk-2"].stop()
    dns.change_zone("corp.test", add=[stale := Record("stale", "A", "10.0.0.8")])
    gate = dns.hold(route="records", moment="after", times=1)
    task = api.post(f"/api/servers/{server['id']}/sync")
    assert gate.arrived.wait(30)
    stack["bulk-1"].send(signal.SIGSTOP)
    try:
        gate.release()
        dns.change_zone("corp.test", remove=[stale])
        stack.start()
        assert api.wait_for(task, timeout=60)["status"] == "completed"
    finally:
        stack["bulk-1"].send(signal.SIGCONT)
    # Stopping waits for its lane to end.
    stack["bulk-1"].stop()
    api.assert_equals(fleet)
    assert database.count("records_history") == 0


def test_a_unit_that_keeps_losing_its_worker_fails_alone(api, database, dns):
    dns.put_zone("poison.test")
    server = api.register(dns)
    dns.hold(route="records", target="poison.test")
    task = api.post(f"/api/servers/{server['id']}/sync")
    for attempt in range(1, 5):
        eventually(lambda: sum(call.target == "poison.test" for call in dns.calls) == attempt)  # noqa: B023
        database.rows("DELETE FROM lanes WHERE token IN (SELECT token FROM units WHERE subject = 'poison.test')")
    (failed,) = api.wait_for(task)["failedTargets"]
    assert (failed["target"], "4 times" in failed["error"]) == ("poison.test", True)
    assert api.zone("corp.test")["syncStatus"] == "synced"
