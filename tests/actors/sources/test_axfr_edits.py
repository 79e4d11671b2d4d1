"""Edits of a real BIND, through the API."""

import pytest

from tests.support.bind import dig, nsupdate, registration
from tests.support.bulk import Bulk

ZONE, REVERSE = "corp.test", "2.0.192.in-addr.arpa"


@pytest.fixture
def server(api, bind, relay):
    bind.put_zone(ZONE, ["web A 192.0.2.7", 'old CAA 0 issue "ca.test"'])
    bind.put_zone(REVERSE, [])
    bind.put_zone("fixed.test", [], "allow-transfer { key netledger; };")
    bind.start()
    added = api.post("/api/servers", registration(bind, ZONE, REVERSE, "fixed.test", agentUrl=relay.url))
    assert api.run(f"/api/servers/{added['id']}/sync")["status"] == "completed"
    return added


def on_server(bind, name, zone=ZONE):
    return {row[1:3] for row in dig(bind, zone) if row[0] == name}


def path_of(api, name):
    (record,) = (each for each in api.records(ZONE) if each["name"] == name)
    return f"/api/dns/records/{record['id']}"


def test_a_record_and_its_ptr_are_created_changed_and_deleted(api, bind, server):
    record = {"zoneId": api.zone(ZONE)["id"], "name": "app", "type": "A", "value": "192.0.2.20", "createPtr": True}
    assert api.post("/api/dns/records", record)["createPtr"]
    assert on_server(bind, "app") == {("A", "192.0.2.20")}
    assert on_server(bind, "20", REVERSE) == {("PTR", "app.corp.test.")}

    assert api.put(path_of(api, "app"), {"value": "192.0.2.21"})["value"] == "192.0.2.21"
    assert on_server(bind, "app") == {("A", "192.0.2.21")}
    assert [each["name"] for each in api.records(REVERSE) if each["type"] == "PTR"] == ["192.0.2.21."]

    api.delete(path_of(api, "app"))
    api.delete(path_of(api, "old"))
    assert on_server(bind, "app") == on_server(bind, "old") == on_server(bind, "21", REVERSE) == set()
    assert {each["name"] for each in api.records(ZONE)} == {"@", "web"}


def test_updates_take_their_prerequisites_from_the_transfer_that_confirmed_them(api, database, bind, relay, server):
    database.configure(operation_refresh_delay_seconds=600)
    relay.asked.clear()
    api.put(path_of(api, "web"), {"value": "192.0.2.8"})
    assert [asked for asked in relay.asked if asked != "SOA"] == ["AXFR", "UPDATE", "AXFR"]

    nsupdate(bind, ZONE, add=[(f"pc{n}", 60, "A", f"192.0.2.{n}") for n in range(10)])
    api.run(f"/api/servers/{server['id']}/sync")
    relay.asked.clear()
    lines = "".join(f"delete,pc{n},A,192.0.2.{n}\n" for n in range(10))
    assert Bulk(api, f"action,name,type,value\n{lines}", zoneId=api.zone(ZONE)["id"]).run()["status"] == "completed"
    assert relay.asked.count("AXFR") < 10


def test_a_long_text_value_comes_back_whole_and_can_be_deleted(api, bind, server):
    value = "v=DKIM1; p=" + "k" * 3000
    record = {"zoneId": api.zone(ZONE)["id"], "name": "s1._domainkey", "type": "TXT", "value": value}
    assert api.post("/api/dns/records", record)["value"] == value
    api.delete(path_of(api, "s1._domainkey"))
    assert on_server(bind, "s1._domainkey") == set()


@pytest.mark.parametrize("moment", ["before the edit", "just before the update"])
def test_a_stale_edit_gets_409_with_the_present_value(api, bind, relay, server, moment):
    def change_behind_our_back(asked, wire):
        if asked == "UPDATE":
            nsupdate(bind, ZONE, delete=[("web",)], add=[("web", 3600, "A", "192.0.2.77")])
        return wire

    if moment == "before the edit":
        change_behind_our_back("UPDATE", b"")
    else:
        relay.on_request = change_behind_our_back
    response = api.send("PUT", path_of(api, "web"), json={"value": "192.0.2.99"})
    assert response.status_code == 409
    assert [each["value"] for each in response.json()["present"]] == ["192.0.2.77"]
    assert on_server(bind, "web") == {("A", "192.0.2.77")}


def test_what_cannot_be_done_is_refused_with_the_reason(api, server):
    record = {"zoneId": api.zone("fixed.test")["id"], "name": "a", "type": "A", "value": "192.0.2.1"}
    for method, path, body, reason in (
        ("POST", "/api/dns/zones", {"serverId": server["id"], "name": "new.test"}, "no way to create or delete a zone"),
        ("DELETE", f"/api/dns/zones/{api.zone(ZONE)['id']}", None, "no way to create or delete a zone"),
        ("POST", "/api/dns/records", record, "refused the update"),
    ):
        response = api.send(method, path, json=body)
        assert not response.ok
        assert reason in response.json()["message"]
    assert len(api.items("/api/dns/zones")) == 3
