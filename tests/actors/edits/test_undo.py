import pytest

from scripts.fleet import Record
from tests.support.edits import add_record, audited, record_path, values, writes

REVERSE = "0.0.10.in-addr.arpa"
WEB, DB = Record("web", "A", "10.0.0.1", 300), Record("db", "A", "10.0.0.2")
WEB_PTR = Record("1", "PTR", "web.corp.test.")


def newest(api, name, subject="dns", **query):
    """The route that undoes the last change of the record or address."""
    for change in api.items("/api/changes", kind="record" if subject == "dns" else "reservation", **query):
        if name in (change["after"] or change["before"]).values():
            return f"/api/{subject}/changes/{change['id']}/undo"
    raise LookupError(name)


def outside(api, agent, zone="corp.test", **change):
    agent.change_zone(zone, **change)
    api.refresh()


def without_soa(agent):
    return {zone: {row for row in rows if row[1] != "SOA"} for zone, rows in agent.truth().items()}


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_an_edit_is_undone_with_its_ptr(api, fleet, add_dns, method):
    agent = add_dns()
    api.put(record_path(api, "db"), {"createPtr": True})
    before = without_soa(agent)
    if method == "POST":
        add_record(api, "db", "A", "10.0.0.9", createPtr=True)
    else:
        api.call(method, record_path(api, "db"), {"value": "10.0.0.9"})
    assert without_soa(agent) != before
    path = newest(api, "db")

    done = api.post(path, {"version": api.get(path)["version"]})

    assert without_soa(agent) == before
    assert audited(api)[-1]["undoes"] == path.split("/")[-2]
    change = api.get(f"/api/changes/{newest(api, 'db').split('/')[-2]}")
    assert (change["origin"], change["user"], change["editId"]) == ("netledger", "admin", done["editId"])
    assert api.refusal("POST", path)[0] == 409
    api.assert_equals(fleet)


def test_an_outside_change_of_a_value_is_undone_as_one(api, add_dns, legacy):
    agent = add_dns(legacy)
    outside(api, agent, remove=[WEB], add=[WEB._replace(value="10.0.0.9")])

    preview = api.get(newest(api, "web"))

    assert [(step["verb"], step["new"]["value"]) for step in preview["steps"]] == [("update", "10.0.0.1")]
    said = " ".join(preview["warnings"])
    assert ("static" in said, "TTL 300" in said, writes(agent)) == (True, legacy, [])
    api.post(newest(api, "web"))
    assert (values(agent, "web"), values(agent, "1", REVERSE)) == ({"10.0.0.1"}, {"web.corp.test."})


def test_a_row_that_has_changed_since_is_refused_on_the_server_and_then_in_the_snapshot(api, add_dns):
    agent = add_dns()
    outside(api, agent, remove=[DB], add=[DB._replace(ttl=60)])
    path = newest(api, "db")
    agent.change_zone("corp.test", remove=[DB._replace(ttl=60)], add=[DB._replace(ttl=90)])

    assert api.get(path)["steps"]
    assert [api.refusal(method, path) for method in ("POST", "GET")] == [(409, "stale_value")] * 2
    assert writes(agent) == []

    api.post(newest(api, "db"))
    api.post(path)
    assert DB[:4] in agent.truth()["corp.test"]


def test_a_name_that_got_another_value_later_does_not_end_up_with_both(api, add_dns):
    agent = add_dns()
    outside(api, agent, remove=[DB])
    path = newest(api, "db")
    agent.change_zone("corp.test", add=[DB._replace(value="10.0.0.9")])

    assert [api.refusal(method, path) for method in ("POST", "GET")] == [(409, "stale_value")] * 2
    assert values(agent, "db") == {"10.0.0.9"}


def test_values_that_went_together_come_back_one_by_one(api, add_dns):
    second = DB._replace(value="10.0.0.3")
    agent = add_dns(records=[second])
    outside(api, agent, remove=[DB, second])
    paths = [newest(api, address) for address in ("10.0.0.2", "10.0.0.3")]

    assert "other changes of db" in api.get(paths[0])["warnings"][-1]
    for path in paths:
        api.post(path)
    assert values(agent, "db") == {"10.0.0.2", "10.0.0.3"}


def test_a_ptr_that_is_older_than_the_change_or_is_anothers_is_left_alone(api, add_dns):
    agent = add_dns()
    outside(api, agent, REVERSE, add=[Record("5", "PTR", "app.corp.test.")])
    api.refresh()
    agent.change_zone(REVERSE, remove=[WEB_PTR], add=[WEB_PTR._replace(value="other.corp.test.")])
    outside(api, agent, remove=[WEB], add=[Record("app", "A", "10.0.0.5")])

    assert "other.corp.test." in api.get(newest(api, "web"))["warnings"][-1]
    for name in ("web", "app"):
        api.post(newest(api, name))
    assert writes(agent) == ["create_record", "delete_record"]


def test_an_undo_that_would_do_more_than_its_preview_is_refused(api, add_dns):
    agent = add_dns()
    add_record(api, "app", "A", "10.0.0.5")
    path = newest(api, "app")
    preview = api.get(path)
    outside(api, agent, REVERSE, add=[Record("5", "PTR", "app.corp.test.")])

    assert api.refusal("POST", path, preview) == (409, "stale_value")


@pytest.mark.parametrize("address", ["10.0.0.60", "10.0.0.61"])
def test_either_half_of_a_moved_reservation_moves_it_back_on_both_partners(api, fleet, add_dhcp, address):
    first = add_dhcp()
    add_dhcp(name="dhcp2", partnerId=first.id)

    def reserved():
        return [api.items(f"/api/dhcp/scopes/{scope['id']}/reservations") for scope in api.items("/api/dhcp/scopes")]

    api.put(f"/api/dhcp/reservations/{reserved()[0][0]['id']}", {"ip": "10.0.0.61"})
    done = api.post(newest(api, address, "dhcp", serverId=first.id))

    assert done["partner"]["status"] == "applied"
    assert [[(row["ip"], row["description"]) for row in rows] for rows in reserved()] == [[("10.0.0.60", "hall")]] * 2
    api.assert_equals(fleet)


def test_what_cannot_be_undone_says_why(api, add_dns):
    agent = add_dns()
    outside(api, agent, remove=[Record("_ldap._tcp", "SRV", "0 100 389 db.corp.test."), DB])
    path = newest(api, "db")
    assert api.refusal("GET", newest(api, "_ldap._tcp")) == (400, "unsupported_record_type")
    assert api.refusal("POST", path.replace("dns", "dhcp")) == (404, "change_not_found")

    api.delete(f"/api/dns/zones/{api.zone('corp.test')['id']}")
    (removal,) = api.items("/api/changes", kind="zone")
    assert api.refusal("POST", f"/api/dns/changes/{removal['id']}/undo") == (400, "not_undoable")
    assert api.refusal("POST", path) == (409, "stale_value")
