"""Manual tests, automatic checks and their notifications."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from actors import watch
from actors.broker import in_worker
from db.runtime.client import client
from scripts.fleet import Fault
from tests.support.audit import entries
from tests.support.waiting import eventually


@pytest.fixture
def make_due(database):
    # At this interval, no round but a test's own falls due.
    database.configure(agent_health_check_interval_minutes=10**6, agent_connection_timeout_seconds=30)
    return lambda: database.rows("UPDATE servers SET created_at = '2000-01-01', last_checked = '2000-01-01'")


@pytest.fixture
def run_round(database, make_due):
    def run():
        make_due()
        watch.check_servers()
        # A worker may have joined in.
        eventually(lambda: not database.value("SELECT count(checking_until) FROM servers"))

    return run


def state(api, server):
    server = api.get(f"/api/servers/{server['id']}")
    return server["status"], server["failureCount"]


def alerts(api):
    return api.items("/api/notifications")


def test_a_server_goes_offline_at_the_threshold_is_notified_once_and_recovers(api, dns, run_round):
    server = api.register(dns)
    dns.fail(Fault.ERROR)
    for expected in (("Online", 1), ("Online", 2), ("Offline", 3)):
        assert alerts(api) == []
        run_round()
        assert state(api, server) == expected
    (alert,) = alerts(api)
    assert (alert["sourceType"], alert["sourceId"], alert["level"]) == ("agent_health", server["id"], "critical")
    assert (alert["metadata"]["status"], "HTTP 500" in alert["metadata"]["error"]) == ("Offline", True)
    shown = json.loads(client().get(f"zonelease:runtime:agent-health:{server['id']}"))
    assert (shown["status"], shown["failureCount"], shown["error"]) == ("Offline", 3, alert["metadata"]["error"])

    api.post(f"/api/notifications/{alert['id']}")
    run_round()
    assert len(alerts(api)) == 1
    dns.heal()
    run_round()
    assert (state(api, server), alerts(api)) == (("Online", 0), [])
    assert [call.path for call in dns.calls] == ["/health"] * 5
    assert entries(api, action="Checked server health") == []


def test_the_workers_check_by_themselves_and_announce_the_round(api, dns, database, make_due, events):
    api.register(dns)
    assert events.next().type == "runtime.updated"
    make_due()
    # As a worker that died in the middle of a check leaves it.
    database.rows("UPDATE servers SET checking_until = now()")
    assert events.next().type == "runtime.updated"
    assert [call.path for call in dns.calls] == ["/health"]


def test_checks_keep_to_their_concurrency_across_workers(api, fleet, database, make_due):
    agents = [fleet.add_dns(f"dc{number}") for number in range(6)]
    gates = [agent.hold() for agent in agents]
    for agent in agents:
        api.register(agent)
        agent.latency = 0.05
    database.configure(agent_health_check_concurrency=2)
    make_due()
    with ThreadPoolExecutor() as pool:
        for _ in range(3):
            pool.submit(in_worker(watch.check_servers))
        eventually(lambda: sum(gate.arrived.is_set() for gate in gates) >= 2)
        for gate in gates:
            gate.release()
    eventually(lambda: database.value("SELECT min(last_checked) > '2001-01-01' FROM servers"))
    assert (fleet.peak_busy, [len(agent.calls) for agent in agents]) == (2, [1] * 6)


def test_a_syncing_a_paused_and_a_new_server_are_not_checked(api, fleet, dns, run_round):
    paused, idle = fleet.add_dns("paused"), fleet.add_dns("idle")
    api.register(paused, paused=True)
    api.register(idle)
    gate = dns.hold(target="corp.test")
    task = api.post(f"/api/servers/{api.register(dns)['id']}/sync")
    assert gate.arrived.wait(30)
    fleet.forget_calls()
    watch.check_servers()
    assert not idle.calls
    run_round()
    assert [len(agent.calls) for agent in (dns, paused, idle)] == [0, 0, 1]
    gate.release()
    api.wait_for(task)


def test_a_slow_failure_does_not_overrule_a_newer_success(api, dns, database, make_due):
    server = api.register(dns)
    database.configure(agent_offline_failure_count=1)
    dns.fail(Fault.ERROR_AFTER, times=1)
    gate = dns.hold(times=1)
    make_due()
    with ThreadPoolExecutor() as pool:
        pool.submit(in_worker(watch.check_servers))
        assert gate.arrived.wait(30)
        assert api.post(f"/api/servers/{server['id']}/ping")["status"] == "Online"
        gate.release()
    eventually(lambda: not database.value("SELECT count(checking_until) FROM servers"))
    assert state(api, server) == ("Online", 0)


def test_a_manual_test_marks_offline_at_once_and_an_automatic_one_counts(api, dns):
    server = api.register(dns, apiKey="not the key")
    ping = f"/api/servers/{server['id']}/ping"
    assert api.post(ping, mode="auto")["status"] == "Offline"
    assert (state(api, server), alerts(api)) == (("Online", 1), [])
    assert "refused the API key" in api.post(ping)["detail"]
    assert (state(api, server), len(alerts(api))) == (("Offline", 2), 1)
    api.put(f"/api/servers/{server['id']}", {"apiKey": dns.key})
    assert api.post(ping) == {"status": "Online", "detail": ""}
    assert (state(api, server), alerts(api)) == (("Online", 0), [])
    assert [entry["result"] for entry in entries(api, action="Checked server health")] == ["failed", "success"]


def test_the_check_before_a_sync_marks_offline_at_once_only_for_one_server(api, dns):
    server = api.register(dns)
    dns.fail(Fault.ERROR)
    assert (api.refresh()["status"], state(api, server)) == ("failed", ("Online", 1))
    assert (api.sync(server)["status"], state(api, server)) == ("failed", ("Offline", 2))
    assert len(alerts(api)) == 1
    api.delete(f"/api/servers/{server['id']}")
    assert (alerts(api), client().keys("zonelease:runtime:agent-health:*")) == ([], [])


def test_pausing_silences_a_server_until_it_is_resumed(api, dns, run_round):
    path = f"/api/servers/{api.register(dns)['id']}"
    dns.fail(Fault.ERROR)
    api.post(f"{path}/ping")
    api.put(path, {"paused": True})
    assert (api.post(f"{path}/ping")["status"], alerts(api)) == ("Offline", [])
    api.post(f"{path}/ping", mode="auto")
    assert (api.refresh()["payload"]["totalAgents"], len(dns.calls)) == (0, 2)
    api.put(path, {"paused": False})
    run_round()
    assert len(alerts(api)) == 1


def test_a_redis_outage_is_notified_once_and_cleared(api, stack):
    stack["valkey"].kill()
    assert api.get("/api/health")["status"] == "degraded"
    api.post("/api/notifications/read-all")
    api.get("/api/health")
    assert [(alert["sourceType"], alert["sourceId"]) for alert in alerts(api)] == [("platform_service", "redis")]
    assert api.get("/api/notifications/unread-count") == {"count": 0}
    stack.start()
    eventually(lambda: api.get("/api/health")["status"] == "ok" and not alerts(api))
