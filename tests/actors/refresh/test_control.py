"""Cancelling a task, and retrying its failed targets."""

from scripts.fleet import Fault, Record
from tests.support.waiting import eventually


def path(task, action):
    return f"/api/refresh/tasks/{task['id']}/{action}"


def reads(agent):
    return [call.target for call in agent.calls if call.route in ("records", "details")]


def test_a_cancelled_task_hangs_up_keeps_what_it_stored_and_can_be_taken_up_again(api, database, fleet, dns, dhcp):
    database.configure(runtime_sync_concurrency=1, dns_record_concurrency=1)
    dns.put_zone("stuck.test")
    dns.put_zone("waiting.test")
    api.register(dns)
    api.register(dhcp)
    gate = dns.hold(route="records", target="stuck.test")
    task = api.post("/api/refresh")
    assert gate.arrived.wait(30)
    assert api.refusal("POST", path(task, "retry")) == (409, "refresh_running")

    assert api.post(path(task, "cancel"))["cancelled"]
    task = api.wait_for(task, timeout=30)
    assert gate.abandoned.wait(30)
    assert (task["status"], task["payload"]["message"]) == ("failed", "The task was cancelled.")
    assert {each["target"] for each in task["failedTargets"]} == {"stuck.test", "waiting.test", ""}
    assert [zone["syncStatus"] for zone in api.items("/api/dns/zones")] == ["synced", "idle", "idle"]
    assert dhcp.calls == []
    assert api.refusal("POST", path(task, "cancel")) == (409, "task_ended")

    gate.release()
    fleet.forget_calls()
    assert api.run(path(task, "retry"))["status"] == "completed"
    assert reads(dns) == ["stuck.test", "waiting.test"]
    api.assert_equals(fleet)


def test_a_sync_cancelled_before_it_began_frees_its_server(api, stack, dns):
    sync = f"/api/servers/{api.register(dns)['id']}/sync"
    stack["quick-1"].stop()
    task = api.post(sync)
    api.post(path(task, "cancel"))
    assert api.wait_for(task)["status"] == "failed"
    stack.start()
    assert api.run(sync)["status"] == "completed"


def test_a_legacy_dns_agent_is_not_hung_up_on(api, fleet):
    legacy = fleet.add_dns("old", legacy=True)
    legacy.put_zone("corp.test")
    api.synced(legacy)
    legacy.change_zone("corp.test", add=[Record("late", "A", "10.0.0.1")])
    # Longer than a lane takes to learn of a cancellation.
    legacy.latency = 4
    task = api.post(f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh")
    eventually(lambda: legacy.in_flight)
    api.post(path(task, "cancel"))
    api.wait_for(task)
    api.assert_equals(fleet)


def test_a_retry_reads_only_what_failed(api, fleet, dns, dhcp):
    dhcp.put_scope("10.0.1.0/24")
    api.register(dns)
    api.register(dhcp)
    dhcp.fail(Fault.ERROR, route="details", target="10.0.1.0", times=1)
    failed = api.refresh()
    fleet.forget_calls()
    retried = api.run(path(failed, "retry"))
    assert (retried["status"], retried["type"], dns.calls) == ("completed", failed["type"], [])
    assert reads(dhcp) == ["10.0.1.0"]
    api.assert_equals(fleet)
    assert api.refusal("POST", path(retried, "retry")) == (409, "nothing_to_retry")
    assert api.refusal("POST", path({"id": "nonsense"}, "cancel")) == (404, "task_not_found")
