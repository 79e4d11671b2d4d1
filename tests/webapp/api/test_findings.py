import pytest

from scripts.fleet import Lease, Record
from tests.support.accounts import signed_in
from tests.support.findings import found, refreshed

GONE = Record("gone", "CNAME", "old.corp.test.")
ALL = [("cname_dangling", "gone.corp.test"), ("gateway_collision", "10.0.0.1"), ("name_leased", "web.corp.test")]


@pytest.fixture
def servers(api, dns, dhcp):
    dns.change_zone("corp.test", add=[GONE])
    leases = [Lease("10.0.0.1", "02005e000001", "pc1"), Lease("10.0.0.7", "02005e000002", "<b>{pc2}")]
    dhcp.change_scope("10.0.0.0", leases=leases)
    registered = api.register(dns), api.register(dhcp)
    assert refreshed(api) == ALL
    return registered


def test_findings_are_filtered_searched_and_exported(api, servers):
    assert found(api, kind=" Name_Leased") == found(api, q="02005E000002") == ALL[2:]
    assert found(api, serverId=servers[1]["id"]) == ALL[1:]
    assert found(api, network=" Default ") == ALL
    assert found(api, network="branch") == found(api, q="detail") == []
    assert api.refusal("GET", "/api/findings?kind=other") == (400, "invalid_request")
    lines = api.send("GET", "/api/findings?format=csv&sort=kind").text.splitlines()
    assert len(lines) == 4
    assert "web.corp.test points to 10.0.0.7, which is now leased to <b>{pc2}." in lines[3]


def test_a_finding_stays_dismissed_while_it_lasts_and_returns_as_new(api, dns, servers):
    (finding,) = api.items("/api/findings", kind="cname_dangling")
    path = f"/api/findings/{finding['id']}"
    assert api.post(f"{path}/dismiss")["dismissedBy"] == "admin"
    assert "dismissedAt" not in api.post(f"{path}/restore")
    assert api.post(f"{path}/dismiss")["dismissedAt"] == api.post(f"{path}/dismiss")["dismissedAt"]
    assert len(api.items("/api/audit", action="Dismissed finding")) == 2

    dns.change_zone("corp.test", add=[Record("other", "A", "10.0.9.9")])
    assert refreshed(api) == ALL[1:]
    assert found(api, state="dismissed") == ALL[:1]
    assert api.get("/api/findings/summary")["kinds"][0] == {"kind": "cname_dangling", "open": 0, "dismissed": 1}

    dns.change_zone("corp.test", remove=[GONE])
    assert refreshed(api, state="all") == ALL[1:]
    assert api.refusal("GET", path) == api.refusal("POST", f"{path}/restore") == (404, "finding_not_found")
    dns.change_zone("corp.test", add=[GONE])
    assert refreshed(api) == ALL
    assert api.get(path)["id"] == finding["id"]


def test_a_finding_is_only_for_those_who_may_read_all_its_evidence(api, servers):
    api.post("/api/settings/roles", {"key": "dns", "name": "DNS", "permissions": ["dns.read", "notifications.manage"]})
    team = signed_in(api, "team", "dns")
    assert found(team) == ALL[:1]
    assert [count["kind"] for count in team.get("/api/findings/summary")["kinds"]] == ["cname_dangling"]
    path = f"/api/findings/{api.items('/api/findings', kind='name_leased')[0]['id']}"
    assert team.refusal("GET", path) == team.refusal("POST", f"{path}/dismiss") == (404, "finding_not_found")
    assert found(api) == ALL


def test_the_findings_of_a_deleted_server_clear(api, servers):
    api.delete(f"/api/servers/{servers[1]['id']}")
    assert found(api) == ALL[:1]
