"""The six types of task: their payloads, events, locks and limits."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from db.runtime.client import client
from scripts.fleet import Fault, Record
from tests.support.api import Api
from tests.support.waiting import eventually


def test_a_full_refresh_reads_every_server_and_reports_each_step(api, fleet, dns, dhcp, events):
    dns_id = api.register(dns)["id"]
    api.register(dhcp)
    queued = api.post("/api/refresh")
    assert (queued["type"], queued["status"], list(queued["payload"])) == ("runtime.refresh.all", "queued", ["message"])
    assert queued["createdBy"] == api.get("/api/auth/me")["id"]

    seen = events.of_task(queued)
    assert [event["status"] for event in seen] == ["queued", "running", *["progress"] * 4, "success", "success"]
    assert [event["type"] for event in seen] == ["runtime.refresh.all"] * 7 + ["runtime.updated"]
    assert ["payload" in event for event in seen] == [False, False, *[True] * 5, False]
    first = seen[2]["payload"]
    assert first["agentEvent"] == {"id": dns_id, "name": "dc1", "status": "running"}
    assert (first["currentAgent"], first["startedAgents"], first["agentResults"]) == ("dc1", 1, None)
    assert "currentAgent" not in seen[4]["payload"]

    task = api.wait_for(queued)
    assert task["payload"] == seen[6]["payload"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", task["payload"].pop("startedAt"))
    assert int(task["payload"].pop("finishedAt")[11:13]) == (int(task["finishedAt"][11:13]) + 8) % 24
    assert [result["status"] for result in task["payload"].pop("agentResults")] == ["completed"] * 2
    assert task["payload"] == {
        "message": "Refresh finished: 2/2 synced, 0 failed",
        "resourceType": "runtime",
        "totalAgents": 2,
        "startedAgents": 2,
        "syncedAgents": 2,
        "skippedAgents": 0,
        "failedAgents": 0,
    }
    assert (task["totalTargets"], task["finishedTargets"], task["failedTargets"]) == (2, 2, [])
    api.assert_equals(fleet)


@pytest.mark.parametrize("role", ["dns", "dhcp"])
def test_a_refresh_of_one_role_leaves_the_other_alone(api, dns, dhcp, role):
    api.register(dns)
    api.register(dhcp)
    task = api.refresh(f"runtime.refresh.{role}.all")
    assert task["payload"]["totalAgents"] == 1
    assert (len(dns.calls), len(dhcp.calls)) == ((3, 0) if role == "dns" else (0, 3))


def test_a_refresh_with_no_servers_completes_and_says_so(api):
    task = api.refresh()
    assert (task["status"], task["payload"]["message"]) == ("completed", "There is no agent to sync")


def test_an_unknown_type_is_refused(api):
    assert api.refusal("POST", "/api/refresh", {"type": "runtime.refresh.server"}) == (400, "invalid_refresh_type")


def test_partial_refreshes_name_their_target(api, dns, dhcp, events):
    dns_id, dhcp_id = api.synced(dns)["id"], api.synced(dhcp)["id"]
    zone_id, scope_id = api.zone("corp.test")["id"], api.scope("10.0.0.0")["id"]
    for path, kind, resource, name, server in [
        (f"/api/servers/{dns_id}/sync", "server", dns_id, "dc1", (dns_id, "dc1")),
        (f"/api/dns/zones/{zone_id}/refresh", "dns.zone", zone_id, "corp.test", (dns_id, "dc1")),
        (f"/api/dhcp/scopes/{scope_id}/refresh", "dhcp.scope", scope_id, "Office", (dhcp_id, "dhcp1")),
    ]:
        queued = api.post(path)
        seen = events.of_task(queued)
        assert [event["status"] for event in seen] == ["queued", "running", "success", "success"]
        assert {seen[0]["type"], queued["type"]} == {f"runtime.refresh.{kind}"}
        assert not any("payload" in event for event in seen)
        assert list(api.wait_for(queued)["payload"].values()) == [
            "The refresh has finished",
            kind,
            resource,
            name,
            *server,
        ]


def test_a_forward_zone_refresh_reads_its_longest_matching_reverse_zones_and_no_other_zone(api, fleet, dns):
    for zone in ("0.0.10.in-addr.arpa", "0.10.in-addr.arpa", "9.0.10.in-addr.arpa", "other.test"):
        dns.put_zone(zone, type="Secondary", dynamic_update="None")
    api.synced(dns)
    dns.change_zone("0.0.10.in-addr.arpa", add=[Record("7", "PTR", "WEB.corp.test.")])
    fleet.forget_calls()
    api.run(f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh")
    assert [call.target for call in dns.calls] == ["corp.test", "0.0.10.in-addr.arpa"]
    assert api.records("corp.test", q="web")[0]["createPtr"]
    assert api.zone("0.0.10.in-addr.arpa")["type"] == "Secondary"


def test_a_scope_refresh_also_reads_the_scopes_own_fields(api, fleet, dhcp):
    api.synced(dhcp)
    dhcp.change_scope("10.0.0.0", name="Renamed", leases=[])
    api.run(f"/api/dhcp/scopes/{api.scope('10.0.0.0')['id']}/refresh")
    api.assert_equals(fleet)


def test_twenty_simultaneous_requests_start_one_task(api, dns):
    api.register(dns)
    gate = dns.hold()

    def ask(_):
        with Api(api.url, api.token) as own:
            return own.refusal("POST", "/api/refresh")

    with ThreadPoolExecutor(20) as pool:
        answers = sorted(pool.map(ask, range(20)), key=lambda answer: answer[0])
    gate.release()
    assert answers == [(202, None)] + [(409, "refresh_running")] * 19
    (task,) = api.get("/api/refresh/tasks", limit="all")["items"]
    assert api.wait_for(task)["status"] == "completed"


def test_a_syncing_agent_refuses_other_refreshes_and_is_skipped_by_a_full_one(api, dns, dhcp):
    server = api.synced(dns)
    api.register(dhcp)
    gate = dns.hold()
    sync = api.post(f"/api/servers/{server['id']}/sync")
    for path in (f"/api/servers/{server['id']}/sync", f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh"):
        assert api.refusal("POST", path) == (409, "agent_sync_running")

    full = api.refresh()
    gate.release()
    assert full["status"] == api.wait_for(sync)["status"] == "completed"
    assert full["payload"]["message"] == "Refresh finished: 1/2 synced, 0 failed, 1 skipped"
    assert full["payload"]["warn"] == full["payload"]["agentResults"][0]["warn"]
    assert full["payload"]["agentResults"][0]["status"] == "skipped"
    assert len(api.get("/api/refresh/tasks")["items"]) == 3


def test_an_agent_that_a_full_refresh_holds_refuses_a_sync_and_leaves_no_task(api, dns):
    server = api.register(dns)
    gate = dns.hold()
    full = api.post("/api/refresh")
    assert gate.arrived.wait(30)
    assert api.refusal("POST", f"/api/servers/{server['id']}/sync") == (409, "agent_sync_running")
    gate.release()
    assert api.get("/api/refresh/tasks")["items"][0]["id"] == api.wait_for(full)["id"]


def test_a_zone_is_refreshed_once_at_a_time_but_others_may_be(api, dns):
    dns.put_zone("other.test")
    api.synced(dns)
    gate = dns.hold(target="corp.test")
    path = f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh"
    first = api.post(path)
    assert api.refusal("POST", path) == (409, "refresh_target_running")
    assert api.run(f"/api/dns/zones/{api.zone('other.test')['id']}/refresh")["status"] == "completed"
    gate.release()
    assert api.wait_for(first)["status"] == "completed"


def test_a_failed_agent_fails_the_task_with_no_updated_event_and_stops_no_other(api, dns, dhcp, events):
    api.register(dns)
    api.register(dhcp)
    dns.fail(Fault.OFFLINE)
    seen = events.of_task(api.post("/api/refresh"))
    assert (seen[-1]["type"], seen[-1]["status"]) == ("runtime.refresh.all", "failed")
    assert seen[-1]["payload"]["error"].startswith("dc1: ")
    assert [result["status"] for result in seen[-1]["payload"]["agentResults"]] == ["failed", "completed"]
    assert json.loads(client().get("zonelease:refresh:last"))["status"] == "failed"


def test_redis_keys_mirror_what_runs_and_decide_nothing(api, dns):
    server = api.register(dns)["id"]
    keys = [
        "zonelease:lock:refresh:all",
        f"zonelease:lock:agent-sync:{server}",
        f"zonelease:runtime:agent-sync:{server}",
    ]
    client().mset(dict.fromkeys(keys, "left over"))
    gate = dns.hold()
    task = api.post("/api/refresh")
    eventually(lambda: client().mget(keys) == [task["id"].encode()] * 3)
    assert 0 < client().ttl(f"zonelease:runtime:refresh-task:{task['id']}") <= 1800

    client().flushall()
    assert api.refusal("POST", "/api/refresh") == (409, "refresh_running")
    eventually(lambda: client().exists(*keys) == 3)
    gate.release()
    api.wait_for(task)
    eventually(lambda: not client().exists(*keys))


def test_the_default_limits_are_reached_and_never_passed(api, fleet):
    agents = [fleet.add_dns(f"dns{number}") for number in range(4)] + [fleet.add_dns("old", legacy=True)]
    for agent in agents:
        for number in range(9):
            agent.put_zone(f"zone{number}.test")
    agents.append(fleet.add_dhcp("dhcp"))
    for number in range(15):
        agents[-1].put_scope(f"10.0.{number}.0/24")
    gates = [agent.hold(route="details" if agent is agents[-1] else "records") for agent in agents]
    for agent in agents:
        agent.latency = 0.02
        api.register(agent)

    task = api.post("/api/refresh")
    eventually(lambda: [agent.in_flight for agent in agents] == [3, 3, 0, 0, 0, 5])
    for gate in gates:
        gate.release()
    assert api.wait_for(task)["status"] == "completed"
    assert fleet.peak_busy == 3
    assert all(agent.peak_in_flight <= most for agent, most in zip(agents, [3, 3, 3, 3, 1, 5], strict=True))
    api.assert_equals(fleet)


def test_separate_zone_refreshes_share_the_agents_limit(api, database, fleet, dns):
    for number in range(5):
        dns.put_zone(f"zone{number}.test")
    api.synced(dns)
    database.configure(dns_record_concurrency=2)
    fleet.forget_calls()
    gate = dns.hold()
    started = [api.post(f"/api/dns/zones/{zone['id']}/refresh") for zone in api.items("/api/dns/zones")]
    eventually(lambda: all(task["status"] != "queued" for task in api.get("/api/refresh/tasks")["items"]))
    eventually(lambda: dns.in_flight == 2)
    gate.release()
    assert {api.wait_for(task)["status"] for task in started} == {"completed"}
    assert dns.peak_in_flight == 2


def test_the_task_list_is_newest_first_and_checks_its_limit(api):
    ids = [api.refresh()["id"] for _ in range(3)]
    assert [task["id"] for task in api.get("/api/refresh/tasks", limit=2)["items"]] == [ids[2], ids[1]]
    for limit in ("0", "-1", "many"):
        assert api.refusal("GET", f"/api/refresh/tasks?limit={limit}") == (400, "invalid_limit")
    assert api.refusal("GET", "/api/refresh/tasks/nonsense") == (404, "task_not_found")
