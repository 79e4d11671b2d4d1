"""Searching the audit log, and what every request adds to it."""

from dataclasses import replace

from core.config import config
from core.proxies import parse_networks
from scripts.fleet import Fault
from tests.support.accounts import signed_in
from tests.support.audit import entries
from webapp import auditing
from webapp.app import create_app


def test_refused_writes_are_audited_once_and_refused_reads_are_not(api):
    viewer = signed_in(api, "viewer")
    viewer.send("POST", "/api/servers", json={})
    viewer.send("GET", "/api/servers/nonsense")
    api.send("PUT", "/api/settings/base", json={"dnsRecordConcurrency": 99})
    api.send("POST", "/api/settings/roles", json={"\0" + "x" * 5000: 1})
    api.send("DELETE", "/api/servers/%00")
    assert [(e["user"], e["module"], e["target"], e["detail"]["error"]) for e in entries(api, result="failed")] == [
        ("viewer", "Server", "POST /api/servers", "permission_denied"),
        ("admin", "System", "PUT /api/settings/base", "invalid_base_config"),
        ("admin", "System", "POST /api/settings/roles", "invalid_request"),
        ("admin", "Server", "DELETE /api/servers/%00", "server_not_found"),
    ]


def test_a_failed_edit_has_one_entry_whether_or_not_it_reached_a_worker(api, fleet):
    agent = fleet.add_dns("dc1")
    agent.put_zone("corp.test", [])
    api.synced(agent)
    agent.fail(Fault.ERROR, route="create_record")
    record = {"zoneId": api.zone("corp.test")["id"], "name": "web", "type": "A"}
    for value in ("10.0.0.7", "no address"):
        api.send("POST", "/api/dns/records", json=record | {"value": value})
    failed = [(entry["module"], entry["action"]) for entry in entries(api, result="failed")]
    assert failed == [("DNS", "Created DNS record"), ("DNS", "Failed request")]


def test_the_log_is_paged_searched_and_filtered(api):
    for number in range(5):
        api.post("/api/settings/roles", {"key": f"team{number}", "name": f"网络 {number}"})
    signed_in(api, "Ops")

    def targets(**query):
        return [entry["target"] for entry in api.get("/api/audit", **query)["items"]]

    assert targets(pageSize=2, page=2) == ["team4", "team3"]
    assert targets(q="网络 2") == targets(q="TEAM2") == ["team2"]
    assert targets(user=" ops", module="system", action="user login") == ["Ops"]
    times = [entry["ts"] for entry in entries(api)]
    assert targets(since=times[1], until=times[3], sort="ts") == ["team1", "team2"]
    assert targets(since="0001-01-01T00:00:00+23:00", until="9999-12-31T23:59:59-23:00") == targets()


def test_a_forwarded_address_counts_only_from_a_configured_proxy(api, monkeypatch):
    headers = {"X-Forwarded-For": "198.51.100.7", "Authorization": f"Bearer {api.token}"}
    api.send("POST", "/api/notifications/clear", headers=headers)
    monkeypatch.setattr(auditing, "config", lambda: replace(config(), trusted_proxies=parse_networks("127.0.0.1")))
    create_app().test_client().post("/api/notifications/clear", headers=headers)
    assert [entry["ipAddress"] for entry in entries(api)] == ["127.0.0.1", "198.51.100.7"]
