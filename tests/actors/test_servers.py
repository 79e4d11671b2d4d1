"""Registering, testing, changing and deleting servers."""

from scripts.fleet import Fault
from tests.support.audit import entries


def probe(api, agent, **fields):
    return api.post("/api/servers/probe", {"role": agent.role, "agentUrl": agent.url, "apiKey": agent.key} | fields)


def test_registering_calls_nobody_and_shows_no_key(api, dns):
    server = api.register(dns, name=" DC1 ", role="dns", agentUrl=f" {dns.url.replace('http', 'HTTP')}// ")
    assert (server["name"], server["host"], server["role"], server["agentUrl"]) == ("DC1", "DC1", "DNS", dns.url)
    assert (server["status"], server["hasApiKey"], "apiKey" in server) == ("Online", True, False)
    assert api.items("/api/servers", q="dc") == api.get("/api/state")["servers"] == [server]
    assert not dns.calls


def test_unfit_and_repeated_servers_are_refused(api, dns):
    api.register(dns)
    fit = {"name": "dc2", "role": "DNS", "agentUrl": f"{dns.url}-2"}
    for fields, refusal in [
        ({"name": " "}, (400, "invalid_server")),
        ({"role": "NTP"}, (400, "invalid_server")),
        ({"apiKey": "two\nlines"}, (400, "invalid_server")),
        ({"agentUrl": "ftp://dc2.test"}, (400, "invalid_agent_url")),
        ({"agentUrl": "http://user:secret@dc2.test"}, (400, "invalid_agent_url")),
        ({"agentUrl": "http://dc2.test:99999"}, (400, "invalid_agent_url")),
        ({"colour": "red"}, (400, "invalid_request")),
        ({"name": "DC1"}, (409, "server_name_exists")),
        ({"agentUrl": f"{dns.url}/"}, (409, "server_agent_url_exists")),
    ]:
        assert api.refusal("POST", "/api/servers", fit | fields) == refusal, fields
    assert len(api.items("/api/servers")) == 1


def test_a_probe_names_what_is_wrong_and_saves_nothing(api, dns):
    assert probe(api, dns) == {"status": "Online", "detail": ""}
    assert "refused the API key" in probe(api, dns, apiKey="wrong")["detail"]
    assert "calls itself dns-agent" in probe(api, dns, role="DHCP")["detail"]
    assert api.refusal("POST", "/api/servers/probe", {"role": "DNS"}) == (400, "missing_agent_fields")
    assert api.items("/api/servers") == []


def test_a_redirect_is_never_followed(api, fleet, dns):
    elsewhere = fleet.add_dns("elsewhere")
    dns.fail(Fault.REDIRECT, location=f"{elsewhere.url}/health")
    assert "redirects" in probe(api, dns)["detail"]
    assert api.run(f"/api/servers/{api.register(dns)['id']}/sync", skipHealthCheck=1)["status"] == "failed"
    assert not elsewhere.calls


def test_a_change_keeps_the_key_unless_the_address_is_new(api, dns):
    server = api.register(dns)
    path = f"/api/servers/{server['id']}"
    api.put(path, server | {"name": "first", "apiKey": ""})
    assert api.post(f"{path}/ping")["status"] == "Online"
    assert api.refusal("PUT", path, {"agentUrl": dns.url.replace("http:", "https:")}) == (400, "invalid_server")
    assert api.refusal("PUT", path, {"role": "DHCP"}) == (400, "invalid_server")
    api.put(path, {"apiKey": "another"})
    assert [(e["detail"]["old"], e["detail"]["new"]) for e in entries(api, action="Updated server")] == [
        ({"name": "dc1"}, {"name": "first"}),
        ({}, {"keyChanged": True}),
    ]


def test_deleting_removes_the_snapshot_and_the_key_and_frees_the_name(api, dns, database):
    path = f"/api/servers/{api.synced(dns)['id']}"
    assert api.delete(path) == {"status": "ok"}
    assert (api.items("/api/dns/zones"), database.value("SELECT encrypted_key FROM servers")) == ([], None)
    for gone in (path, "/api/servers/nonsense"):
        for method, suffix in (("GET", ""), ("PUT", ""), ("DELETE", ""), ("POST", "/ping"), ("POST", "/sync")):
            assert api.refusal(method, gone + suffix) == (404, "server_not_found")
    api.synced(dns)


def test_a_key_that_another_secret_encrypted_is_reported(api, dns, database):
    server = api.register(dns)
    database.rows("UPDATE servers SET encrypted_key = reverse(encrypted_key)")
    assert "NETLEDGER_SECRET_KEY" in api.post(f"/api/servers/{server['id']}/ping")["detail"]
