"""Partners, labels and overrides, as the API takes them."""

import pytest


@pytest.fixture
def add(api, fleet):
    return lambda name, role="DHCP", **fields: api.register(fleet.add_dhcp(name), role=role, **fields)


def partners(api):
    names = {server["id"]: server["name"] for server in api.items("/api/servers")}
    return {server["name"]: names.get(server["partnerId"]) for server in api.items("/api/servers")}


def test_options_have_plain_defaults_and_survive_an_echo(api, add):
    server = add("a")
    assert (server["readOnly"], server["paused"], server["network"]) == (False, False, "default")
    assert (server["partnerId"], server["concurrency"], server["excludedZones"]) == (None, None, [])
    assert api.put(f"/api/servers/{server['id']}", server) == server


def test_labels_and_zones_are_taken_as_people_type_them(api, add):
    zones = [" Lab.Test., *.old.test\n", "lab.test", ""]
    server = add("a", "dns", network=" Branch  A ", replicaGroup="CORP ", excludedZones=zones, readOnly=True)
    assert (server["network"], server["replicaGroup"]) == ("branch a", "corp")
    assert server["excludedZones"] == ["*.old.test", "lab.test"]
    server = api.put(f"/api/servers/{server['id']}", {"network": "", "replicaGroup": " "})
    assert (server["network"], server["replicaGroup"], server["readOnly"]) == ("default", None, True)


def test_partners_always_name_each_other(api, add):
    a = add("a")
    b = add("b", partnerId=a["id"])
    c = add("c")
    assert partners(api) == {"a": "b", "b": "a", "c": None}
    assert api.refusal("PUT", f"/api/servers/{c['id']}", {"partnerId": a["id"]}) == (409, "partner_taken")
    api.put(f"/api/servers/{a['id']}", {"partnerId": c["id"]})
    assert partners(api) == {"a": "c", "b": None, "c": "a"}
    api.delete(f"/api/servers/{c['id']}")
    assert partners(api) == {"a": None, "b": None}
    for unfit in (b, c, add("d", "DNS")):
        assert api.refusal("PUT", f"/api/servers/{b['id']}", {"partnerId": unfit["id"]}) == (400, "invalid_server")


@pytest.mark.parametrize(
    ("role", "field", "value"),
    [
        ("DNS", "partnerId", "11111111-1111-1111-1111-111111111111"),
        ("DHCP", "replicaGroup", "corp"),
        ("DHCP", "excludedZones", ["corp.test"]),
        ("DNS", "excludedZones", ["[a-z].test"]),
        ("DNS", "concurrency", 0),
        ("DNS", "callsPerSecond", 0.5),
        ("DNS", "refreshIntervalMinutes", 10**30),
    ],
)
def test_an_unfit_option_is_refused_by_name(api, fleet, role, field, value):
    server = {"name": "a", "role": role, "agentUrl": fleet.add_dns("a").url, field: value}
    response = api.send("POST", "/api/servers", json=server)
    assert (response.status_code, response.json()["field"]) == (400, field)
    assert api.items("/api/servers") == []
