from scripts.fleet import BODY_ROUTES, Fault, Record
from tests.support.edits import add_record, audited, outcome, record_path, values, writes

REVERSE = "0.0.10.in-addr.arpa"


def test_a_record_is_created_changed_and_deleted_with_its_ptr(api, fleet, add_dns, legacy):
    agent = add_dns(legacy)

    response = add_record(api, " App.CORP.test. ", "a", " 10.0.0.7 ", createPtr=True)
    created = response.json()
    assert response.status_code == 201, created
    assert (created["name"], created["ttl"], created["createPtr"], "warnings" in created) == ("App", 3600, True, False)
    assert [(ptr["name"], ptr["value"]) for ptr in created["relatedRecords"]] == [("10.0.0.7.", "App.corp.test.")]
    api.assert_equals(fleet)

    moved = api.put(f"/api/dns/records/{created['id']}", created | {"value": "10.1.2.3"})
    assert (values(agent, "App"), values(agent, "7", REVERSE)) == ({"10.1.2.3"}, set())
    assert values(agent, "3.2.1", "10.in-addr.arpa") == {"App.corp.test."}
    assert moved["createPtr"]
    api.assert_equals(fleet)

    assert api.delete(f"/api/dns/records/{moved['id']}")["status"] == "ok"
    assert values(agent, "App") == values(agent, "3.2.1", "10.in-addr.arpa") == set()
    api.assert_equals(fleet)

    entries = audited(api)
    assert [(e["action"], e["target"], e["result"], e["user"]) for e in entries] == [
        (f"{verb} DNS record", "App", "success", "admin") for verb in ("Created", "Updated", "Deleted")
    ]
    assert (entries[1]["old"]["value"], entries[1]["new"]["value"]) == ("10.0.0.7", "10.1.2.3")
    assert [task["type"] for task in api.get("/api/refresh/tasks")["items"]] == ["runtime.refresh.server"]


def test_each_step_names_the_periods_that_it_closed_and_opened(api, database, add_dns):
    agent = add_dns()
    agent.change_zone("corp.test", add=[Record("outside", "A", "10.0.0.99")])

    api.put(record_path(api, "web"), {"value": "10.0.0.9"})

    opened = "SELECT r.name, r.value FROM edit_steps s JOIN records r ON (r.id, r.since) = (new_row_id, new_since)"
    closed = """SELECT r.name, r.value FROM edit_steps s
        JOIN records_history r ON (r.id, r.until) = (old_row_id, old_until)"""
    assert set(database.rows(opened)) == {("web", "10.0.0.9"), ("10.0.0.9.", "web.corp.test.")}
    assert set(database.rows(closed)) == {("web", "10.0.0.1"), ("10.0.0.1.", "web.corp.test.")}


def test_the_ptr_flag_alone_changes_only_the_reverse_zone(api, add_dns):
    agent = add_dns()
    path = record_path(api, "db")

    assert api.put(path, {"createPtr": True})["createPtr"]
    assert values(agent, "2", REVERSE) == {"db.corp.test."}
    assert "editId" not in api.put(path, {"value": "10.0.0.2 "})
    assert not api.put(path, {"createPtr": False})["createPtr"]
    assert [(call.route, call.target) for call in agent.calls if call.route != "records"] == [
        ("create_record", REVERSE),
        ("delete_record", REVERSE),
    ]


def test_trouble_with_a_ptr_is_a_warning(api, fleet, add_dns):
    agent = add_dns()
    (warning,) = add_record(api, "far", "A", "192.0.2.1", createPtr=True).json()["warnings"]
    assert "no reverse zone" in warning

    agent.fail(Fault.ERROR, route="create_record", target=REVERSE)
    (warning,) = add_record(api, "near", "A", "10.0.0.8", createPtr=True).json()["warnings"]
    assert "10.0.0.8." in warning
    assert "not available" in warning
    assert (values(agent, "far"), values(agent, "near")) == ({"192.0.2.1"}, {"10.0.0.8"})
    api.assert_equals(fleet)


def test_a_ptr_that_a_colleague_repointed_is_left_alone(api, add_dns):
    agent = add_dns()
    theirs = Record("1", "PTR", "other.corp.test.")
    agent.change_zone(REVERSE, remove=[Record("1", "PTR", "web.corp.test.")], add=[theirs])

    api.delete(record_path(api, "web"))

    assert (values(agent, "web"), values(agent, "1", REVERSE)) == (set(), {theirs.value})


def test_whatever_can_be_created_can_be_deleted(api, fleet, add_dns, legacy):
    agent = add_dns(legacy)
    before = agent.truth()
    typed = {"AAAA": "2001:DB8::0:7", "CNAME": "db", "TXT": "v=DKIM1; p=" + "k" * 600, "PTR": "db.corp.test"}
    typed |= {"A": "10.0.0.3", "MX": "10  db", "NS": "ns.other.test", "SRV": "0 5 88 db"}

    for type in api.get(f"/api/servers/{agent.id}/capabilities")["recordTypes"]["create"]:
        name, zone = ("10.4.5.6", "10.in-addr.arpa") if type == "PTR" else ("new", "corp.test")
        created = add_record(api, name, type, typed[type], zone)
        assert created.status_code == 201, created.text
        assert agent.truth() != before
        api.delete(f"/api/dns/records/{created.json()['id']}")
        assert agent.truth() == before
    api.assert_equals(fleet)


def test_a_value_that_a_colleague_changed_is_neither_replaced_nor_deleted(api, add_dns, legacy):
    agent = add_dns(legacy)
    (seen,) = api.records("corp.test", q="10.0.0.2")
    path, web = record_path(api, "db"), record_path(api, "web")

    agent.change_zone("corp.test", remove=[Record("db", "A", "10.0.0.2")], add=[Record("db", "A", "10.0.0.22")])
    by_worker = api.send("DELETE", path)
    by_version = api.send("PUT", path, json={"value": "10.0.0.5"}, headers={"If-Match": f'"{seen["version"]}"'})

    for response in (by_worker, by_version):
        assert outcome(response) == (409, "stale_value")
        assert [row["value"] for row in response.json()["present"]] == ["10.0.0.22"]
    assert api.refusal("DELETE", path) == (404, "record_not_found")
    assert api.refusal("DELETE", web, headers={"If-Match": seen["version"]}) == (409, "stale_value")
    assert writes(agent) == []
    assert [(entry["result"], entry["error"]) for entry in audited(api)] == [("failed", "stale_value")]


def test_a_modern_agent_gets_nothing_that_it_would_get_wrong(api, add_dns):
    twins = [Record("key", "TXT", "abc"), Record("key", "TXT", "ABC")]
    agent = add_dns(records=[Record("caf\ufffd", "A", "10.0.0.4"), Record("odd", "TXT", "it\u2019s"), *twins])
    srv = record_path(api, "_ldap._tcp")
    (twin, _) = api.records("corp.test", q="abc")

    assert api.refusal("PUT", srv, {"value": "0 50 389 db"}) == (400, "unsupported_record_type")
    assert outcome(add_record(api, "mail", "MX", "10 db")) == (400, "unsupported_record_type")
    assert outcome(add_record(api, "@", "A", "10.0.0.3")) == (400, "unsupported_edit")
    assert outcome(add_record(api, "note", "TXT", "前台")) == (400, "unsupported_edit")
    assert outcome(add_record(api, "note", "TXT", "x\u2019; calc")) == (400, "invalid_record")
    assert outcome(add_record(api, "www", "A", "10.0.0.3")) == (409, "dns_record_conflict")
    assert outcome(add_record(api, "WEB", "A", "10.0.0.1")) == (409, "dns_record_conflict")
    assert api.refusal("DELETE", record_path(api, "caf\ufffd")) == (400, "unsupported_edit")
    assert api.refusal("DELETE", record_path(api, "odd")) == (400, "unsupported_edit")
    assert api.refusal("DELETE", f"/api/dns/records/{twin['id']}") == (409, "dns_record_conflict")
    assert api.refusal("POST", "/api/dns/records", {"zoneId": "x"}) == (400, "invalid_zone_id")
    assert agent.calls == []


def test_a_legacy_agent_gets_nothing_that_it_would_pass_over_in_silence(api, add_dns):
    agent = add_dns(legacy=True)
    db = record_path(api, "db")
    for own in (record for record in api.records("corp.test") if record["name"] == "@"):
        assert api.refusal("DELETE", f"/api/dns/records/{own['id']}") == (400, "unsupported_record_type")
    assert api.refusal("PUT", db, {"ttl": 60}) == (400, "unsupported_edit")

    agent.change_zone("corp.test", add=[Record("db", "A", "10.0.0.3")])
    assert api.refusal("PUT", db, {"value": "10.0.0.3"}) == (409, "dns_record_conflict")
    agent.change_zone("corp.test", add=[Record("new", "A", "10.0.0.4")])
    assert outcome(add_record(api, "new", "A", "10.0.0.4")) == (409, "dns_record_conflict")
    agent.put_zone("theirs.test")
    assert api.refusal("POST", "/api/dns/zones", {"serverId": agent.id, "name": "theirs.test"}) == (409, "zone_exists")
    assert writes(agent) == []

    changed = api.put(record_path(api, "web"), {"value": "10.0.0.9"})
    assert (changed["ttl"], changed["warnings"]) == (3600, ["The server stored it as: web 3600 A 10.0.0.9"])


def test_nothing_is_sent_when_a_legacy_agent_hides_a_failed_read(api, fleet, add_dns):
    agent = add_dns(legacy=True)
    agent.fail(Fault.TOOL_FAILS, route="records")

    assert api.refusal("DELETE", record_path(api, "db")) == (502, "agent_delete_record_failed")
    assert writes(agent) == []
    api.assert_equals(fleet)


def test_an_old_agent_is_edited_through_its_path_routes(api, fleet, add_dns):
    agent = add_dns(legacy=True)
    agent.missing = {BODY_ROUTES}
    note = add_record(api, "note", "TXT", "a + b & c").json()
    api.put(f"/api/dns/records/{note['id']}", {"value": "d/e"})
    assert values(agent, "note") == {"d/e"}

    # Such a host could remove the record, but never add it again.
    agent.missing, agent.parses_bodies = set(), False
    assert api.refusal("PUT", record_path(api, "note"), {"value": "f"}) == (400, "unsupported_edit")
    api.delete(record_path(api, "note"))
    assert values(agent, "note") == set()
    api.assert_equals(fleet)


def test_zones_are_created_as_named_and_deleted(api, fleet, legacy):
    agent = fleet.add_dns("dc1", legacy=legacy)
    server = api.register(agent)

    zone = api.post("/api/dns/zones", {"serverId": server["id"], "name": "2.0.192", "reverse": True})
    assert list(agent.truth()) == [zone["name"]] == ["2.0.192.in-addr.arpa"]
    assert {record["type"] for record in zone["records"]} == {"NS", "SOA"}
    api.assert_equals(fleet)

    api.delete(f"/api/dns/zones/{zone['id']}")
    assert (agent.truth(), api.items("/api/dns/zones")) == ({}, [])
    assert [(entry["action"], entry["result"]) for entry in audited(api)] == [
        ("Created zone", "success"),
        ("Deleted zone", "success"),
    ]


def test_a_zone_with_records_that_nobody_has_seen_is_not_deleted_at_once(api, database, add_dns):
    agent = add_dns(records=[Record(f"pc{n}", "A", f"10.0.1.{n}") for n in range(20)])
    path = f"/api/dns/zones/{api.zone('corp.test')['id']}"
    agent.change_zone("corp.test", add=[Record("new", "A", "10.0.0.3")])

    assert api.refusal("DELETE", path) == (409, "stale_value")
    api.delete(path)
    assert "corp.test" not in agent.truth()
    assert database.count("notifications") == 0


def test_a_zone_that_cannot_be_read_is_deleted_only_once_that_is_known(api, add_dns):
    agent = add_dns()
    path = f"/api/dns/zones/{api.zone('corp.test')['id']}"
    agent.fail(Fault.ERROR, route="records", target="corp.test")

    assert api.refusal("DELETE", path) == (502, "agent_delete_zone_failed")
    assert api.run(f"{path}/refresh")["status"] == "failed"
    api.delete(path)
    assert "corp.test" not in agent.truth()


def test_no_write_reaches_a_read_only_server(api, add_dns):
    agent = add_dns(readOnly=True)

    assert api.refusal("DELETE", record_path(api, "db")) == (409, "server_read_only")
    assert api.refusal("POST", "/api/dns/zones", {"serverId": agent.id, "name": "a.test"}) == (409, "server_read_only")
    assert api.get(f"/api/servers/{agent.id}/capabilities")["actions"] == []
    assert agent.calls == []


def test_nulls_blank_ids_and_malformed_ids_are_answered_as_scripts_expect(api, add_dns):
    add_dns()
    assert add_record(api, "app", "A", "10.0.0.7", ttl=None, createPtr=None).json()["ttl"] == 3600
    assert api.put(record_path(api, "web"), {"value": "10.0.0.9", "createPtr": None})["createPtr"]
    assert outcome(add_record(api, "app", "A", "10.0.0.8", colour=None)) == (400, "invalid_request")
    assert api.refusal("POST", "/api/dns/zones", {"name": "new.test", "serverId": ""}) == (400, "invalid_zone")
    assert api.refusal("POST", "/api/dns/zones", {"name": "new.test", "serverId": "dc1"}) == (404, "server_not_found")
    assert api.refusal("DELETE", "/api/dns/zones/x") == (400, "invalid_zone_id")
    assert api.refusal("DELETE", "/api/dns/records/x") == (400, "invalid_record_id")
    assert api.refusal("PUT", "/api/dns/records/x", {"value": "10.0.0.9"}) == (400, "invalid_record_id")


def test_a_legacy_agent_is_sent_no_name_that_it_would_misread(api, add_dns):
    agent = add_dns(legacy=True, records=[Record("mx", "A", "10.0.0.25")])
    assert outcome(add_record(api, "MX", "AAAA", "2001:db8::25")) == (400, "unsupported_edit")
    assert outcome(add_record(api, "ns.lab", "A", "10.0.0.53")) == (400, "unsupported_edit")
    assert api.refusal("PUT", record_path(api, "mx"), {"value": "10.0.0.26"}) == (400, "unsupported_edit")
    api.delete(record_path(api, "mx"))
    assert writes(agent) == ["delete_record"]
