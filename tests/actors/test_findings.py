from datetime import timedelta

import pytest

from actors import findings
from core.times import now
from db.findings import passes
from scripts.bench.faults import pointer_faults
from scripts.fleet import Lease, Record, shapes
from scripts.fleet.demo import build_demo, step_demo
from scripts.fleet.demo_faults import add_faults
from tests.support.findings import check, found, refreshed
from tests.support.waiting import eventually

GONE = Record("gone", "CNAME", "old.corp.test.")


def register_all(api, fleet):
    for agent in fleet.agents.values():
        api.register(agent)


def test_the_workers_raise_and_clear_a_finding_by_themselves(api, dns):
    dns.change_zone("corp.test", add=[GONE])
    api.synced(dns)
    eventually(lambda: api.items("/api/findings"))
    assert api.get("/api/findings/summary")["current"]
    dns.change_zone("corp.test", remove=[GONE])
    api.refresh()
    eventually(lambda: not api.items("/api/findings"))


def test_each_finding_is_announced_once(api, dns, dhcp, monkeypatch):
    announced = []
    monkeypatch.setattr(findings, "announce", announced.append)
    dns.change_zone("corp.test", add=[GONE])
    # A refresh that has not ended keeps the workers from making the pass first.
    gate = dhcp.hold(route="details")
    task = api.post(f"/api/servers/{api.register(dhcp)['id']}/sync")
    api.synced(dns)
    check()
    check()
    gate.release()
    api.wait_for(task)
    assert [outcome.raised for outcome in announced] == [{"cname_dangling": 1}]


def test_a_pass_waits_for_a_refresh_and_gives_way_without_a_trace(api, database, dns, dhcp, monkeypatch):
    dns.change_zone("corp.test", add=[GONE])
    api.register(dns)
    api.register(dhcp)
    gate = dhcp.hold(route="details")
    task = api.post("/api/refresh")
    eventually(lambda: database.value("SELECT count(read_at) FROM targets"))
    monkeypatch.setattr(findings, "_behind_since", None)
    findings.keep_findings_current()
    answers = iter([False] * 7 + [True])
    with pytest.raises(passes.Interrupted):
        eventually(lambda: findings.make_pass(lambda: next(answers)))
    assert database.count("findings") == 0

    monkeypatch.setattr(findings, "PATIENCE_SECONDS", 0)
    eventually(lambda: findings.keep_findings_current() or api.items("/api/findings"))
    gate.release()
    api.wait_for(task)


def test_an_unchanged_refresh_repeats_no_check_and_rewrites_nothing(api, database, dns, dhcp):
    def versions():
        tables = ("findings", "usage_samples", "finding_checks WHERE name <> 'pass'")
        return [database.rows(f"SELECT xmin::text FROM {table}") for table in tables]

    dns.change_zone("corp.test", add=[GONE])
    api.register(dns)
    api.register(dhcp)
    refreshed(api)
    before, (finding,) = versions(), api.items("/api/findings")
    assert all(before)
    refreshed(api)
    assert versions() == before
    (again,) = api.items("/api/findings")
    assert again["firstSeenAt"] == finding["firstSeenAt"]
    assert again["evidence"][0]["readAt"] == again["lastSeenAt"] >= finding["lastSeenAt"]


def test_a_finding_clears_when_a_read_that_changes_no_row_finds_its_lease_lapsed(api, database, dhcp):
    dhcp.put_scope("10.0.0.0/24", leases=[Lease("10.0.0.1", "02005e000001", expires=now() + timedelta(hours=1))])
    api.synced(dhcp)
    assert found(api) == [("gateway_collision", "10.0.0.1")]
    database.rows(
        "; ".join(f"UPDATE {t} SET expires_at = expires_at - interval '2h'" for t in ("leases", "finding_checks"))
    )
    eventually(lambda: not api.items("/api/findings"))


def test_short_leases_that_fall_due_between_refreshes_clear_no_finding(api, database, dhcp):
    leases = [Lease(f"10.0.0.{n}", f"02005e00000{n}", expires=now() + timedelta(minutes=30)) for n in range(1, 10)]
    dhcp.put_scope("10.0.0.0/24", end="10.0.0.9", leases=leases)
    api.synced(dhcp)
    both = [("gateway_collision", "10.0.0.1"), ("scope_full", "10.0.0.0/24")]
    assert found(api) == both
    times = (("leases", "expires_at"), ("finding_checks", "expires_at"), ("targets", "read_at"))
    database.rows("; ".join(f"UPDATE {table} SET {time} = {time} - interval '50 minutes'" for table, time in times))
    assert found(api) == both


def test_the_demo_has_no_findings_until_its_faults_are_added(api, fleet):
    build_demo(fleet)
    for agent in fleet.agents.values():
        agent.latency = 0
    register_all(api, fleet)
    assert refreshed(api) == []
    for _ in range(100):
        step_demo(fleet)
    assert refreshed(api) == []

    add_faults(fleet)
    for _ in range(100):
        step_demo(fleet)
    assert refreshed(api) == [
        ("cname_dangling", "wiki.corp.example.com"),
        ("ptr_missing", "10.10.0.31"),
        ("ptr_orphaned", "10.10.0.30"),
        ("reservation_collision", "10.10.2.200"),
        ("scope_full", "10.10.9.0/24"),
    ]


def test_a_churned_fleet_has_exactly_the_faults_that_a_plain_model_finds(api, fleet):
    shapes.build(
        fleet, shapes.Shape(dns_agents=2, zones=(300, 50), reverse_zones=2, dhcp_agents=1, scopes=2, leases=50)
    )
    register_all(api, fleet)
    assert refreshed(api) == []
    fleet.churn(0.1)
    expected = pointer_faults(fleet.listed())
    assert {kind for kind, _ in expected} == {"ptr_missing", "ptr_orphaned", "ptr_mismatch"}
    assert refreshed(api) == expected
