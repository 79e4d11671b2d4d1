"""A server that misbehaves fails its own targets only, with a reason that says what to do."""

import pytest

from scripts.fleet import Fault, Record

REASONS = {
    Fault.ERROR: "reported an error (HTTP 500): the service is not available",
    Fault.OFFLINE: "connection broke",
    Fault.HANG: "did not finish answering",
    Fault.DRIP_HEADERS: "did not finish answering",
    Fault.DRIP_BODY: "did not finish answering",
    Fault.HTML: "(HTTP 200, text/html) is not an agent's",
    Fault.BAD_GATEWAY: "(HTTP 502, text/html) is not an agent's",
    Fault.CUT_JSON: "cut short or malformed",
    Fault.CUT_CONNECTION: "connection broke",
    Fault.NULL: "missing or null",
    Fault.OVERSIZED: "larger than 256 MB",
    Fault.ENDLESS: "larger than 256 MB",
    Fault.GZIP_BOMB: "larger than 256 MB",
}


@pytest.mark.parametrize("fault", REASONS, ids=lambda fault: fault.name)
def test_a_bad_reply_fails_one_zone_and_keeps_its_snapshot(api, database, dns, dhcp, fault):
    dns.put_zone("other.test")
    api.synced(dns)
    api.register(dhcp)
    zone, records = api.zone("corp.test"), api.records("corp.test")
    dns.change_zone("other.test", add=[Record("new", "A", "10.0.0.9")])
    dns.fail(fault, route="records", target="corp.test")
    if "answering" in REASONS[fault]:
        database.configure(agent_full_sync_timeout_seconds=3)

    task = api.refresh()
    assert [result["status"] for result in task["payload"]["agentResults"]] == ["failed", "completed"]
    (failed,) = task["failedTargets"]
    assert (task["status"], failed["target"]) == ("failed", "corp.test")
    assert REASONS[fault] in failed["error"]
    assert api.zone("corp.test") == zone | {"syncStatus": "failed", "lastError": failed["error"]}
    assert api.records("corp.test") == records
    assert "new" in {record["name"] for record in api.records("other.test")}

    dns.heal()
    assert api.refresh()["status"] == "completed"
    assert api.zone("corp.test")["syncStatus"] == "synced"


def test_a_redirect_is_not_followed(api, fleet, dns):
    elsewhere = fleet.add_dns("elsewhere")
    dns.fail(Fault.REDIRECT, route="zones", location=f"{elsewhere.url}/dns/zones")
    api.register(dns)
    assert "redirects (HTTP 307)" in api.refresh()["payload"]["error"]
    assert elsewhere.calls == []


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda agent: {"apiKey": "wrong"}, "refused the API key"),
        (lambda agent: {"role": "DHCP"}, "calls itself dns-agent"),
        (lambda agent: {"agentUrl": agent.url + "/v2"}, "no route /health"),
    ],
)
def test_a_mistake_in_the_registration_is_named(api, dns, change, reason):
    api.register(dns, **change(dns))
    assert reason in api.refresh()["payload"]["error"]


def test_a_server_that_is_down_is_named(api, fleet, dns):
    api.register(dns)
    fleet.close()
    assert "Cannot connect: Connection refused" in api.refresh()["payload"]["error"]


def test_a_server_too_slow_for_one_window_is_covered_by_several(api, database, fleet, dns):
    for number in range(9):
        dns.put_zone(f"z{number}.test")
    api.register(dns)
    database.configure(agent_full_sync_timeout_seconds=2, dns_record_concurrency=1)
    dns.latency = 0.3
    assert "ran out" in api.refresh()["payload"]["error"]
    for _ in range(10):
        if all(zone.get("lastSyncedAt") for zone in api.items("/api/dns/zones")):
            break
        api.refresh()
    api.assert_equals(fleet)
