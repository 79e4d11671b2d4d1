from scripts.fleet import BODY_ROUTES, Exclusion, Fault, Lease, Reservation
from tests.support.edits import audited, outcome, writes

LAB = "10.0.0.0"
PRINTER = Reservation("10.0.0.60", "02005e000060", "printer", "hall")


def rows(api, agent, kind):
    return api.items(f"/api/dhcp/scopes/{api.scope(LAB, serverId=agent.id)['id']}/{kind}")


def printer_path(api, agent):
    return f"/api/dhcp/reservations/{rows(api, agent, 'reservations')[0]['id']}"


def test_a_scope_is_created_changed_toggled_and_deleted(api, fleet, add_dhcp, legacy):
    agent = add_dhcp(legacy)
    typed = {"serverId": agent.id, "name": " Guests ", "subnet": "10.1.0.0 / 255.255.255.0", "state": "inactive"}
    typed |= {"defaultGateway": "10.1.0.1", "startRange": "10.1.0.10", "endRange": "10.1.0.99", "description": "d"}

    scope = api.post("/api/dhcp/scopes", typed | {"leaseDurationHours": 2})
    path = f"/api/dhcp/scopes/{scope['id']}"
    assert (scope["externalId"], scope["state"], scope["leaseDurationSeconds"]) == ("10.1.0.0", "Inactive", 7200)

    changed = api.put(path, {"name": "Visitors", "endRange": "10.1.0.150"})
    assert "editId" not in api.put(path, changed)
    api.post(f"{path}/toggle")
    held = agent.scope("10.1.0.0")
    assert (held.name, held.end, held.active) == ("Visitors", "10.1.0.150", True)
    assert (held.description, held.lease_seconds) == ("d", 7200)
    api.assert_equals(fleet)

    api.delete(path)
    assert list(agent.truth()) == [LAB]
    api.assert_equals(fleet)
    assert [entry["action"].split()[0] for entry in audited(api)] == ["Created", "Updated", "Toggled", "Deleted"]


def test_exclusions_and_leases(api, fleet, add_dhcp, legacy):
    agent = add_dhcp(legacy)

    made = api.post(
        "/api/dhcp/exclusions", {"scopeId": api.scope(LAB)["id"], "startIp": "10.0.0.30", "endIp": "10.0.0.39"}
    )
    assert Exclusion("10.0.0.30", "10.0.0.39") in agent.scope(LAB).exclusions
    api.assert_equals(fleet)
    api.delete(f"/api/dhcp/exclusions/{made['id']}")
    api.delete(f"/api/dhcp/leases/{rows(api, agent, 'leases')[0]['id']}")

    assert agent.scope(LAB).exclusions == (Exclusion("10.0.0.10", "10.0.0.19"),)
    assert [lease.ip for lease in agent.scope(LAB).leases] == ["10.0.0.51", "10.0.0.60"]
    api.assert_equals(fleet)


def test_a_reservations_name_mac_and_address_really_change(api, fleet, add_dhcp, legacy):
    agent = add_dhcp(legacy)
    body = {"scopeId": api.scope(LAB)["id"], "ip": "10.0.0.50", "mac": "0200.5E00.0050", "name": "前台"}
    made = api.post("/api/dhcp/reservations", body)

    expected = Reservation("10.0.0.50", "02005e000050", "前台")
    for field, typed, stored in [
        ("name", "desk", "desk"),
        ("mac", "02-00-5E-00-00-99", "02005e000099"),
        ("ip", "10.0.0.70", "10.0.0.70"),
    ]:
        made = api.put(f"/api/dhcp/reservations/{made['id']}", {field: typed})
        expected = expected._replace(**{field: stored})
        assert (made[field], agent.scope(LAB).reservations) == (stored, (PRINTER, expected))
        api.assert_equals(fleet)

    api.delete(f"/api/dhcp/reservations/{made['id']}")
    assert agent.scope(LAB).reservations == (PRINTER,)
    api.assert_equals(fleet)


def test_conflicts_are_refused_before_any_call(api, add_dhcp):
    agent = add_dhcp(legacy=True)
    scope = api.scope(LAB)
    path, new = f"/api/dhcp/scopes/{scope['id']}", {"scopeId": scope["id"], "ip": "10.0.0.70", "mac": "02005e000070"}
    conflict = (409, "dhcp_conflict")

    for changes, expected in [
        ({"ip": PRINTER.ip}, conflict),
        ({"mac": PRINTER.mac}, conflict),
        ({"ip": "10.0.0.50"}, conflict),
        ({"ip": "10.0.1.70"}, (400, "invalid_reservation")),
        ({"name": "a\r\ndelete scope 10.0.0.0"}, (400, "invalid_reservation")),
        ({"name": 'a" "b'}, (400, "unsupported_edit")),
        ({"scopeId": "999999"}, (404, "scope_not_found")),
    ]:
        assert api.refusal("POST", "/api/dhcp/reservations", new | changes) == expected, changes
    overlapping = {"scopeId": scope["id"], "startIp": "10.0.0.19", "endIp": "10.0.0.25"}
    assert api.refusal("POST", "/api/dhcp/exclusions", overlapping) == conflict
    assert api.refusal("POST", "/api/dhcp/scopes", scope | {"subnet": "10.0.0.0/16"}) == conflict
    assert api.refusal("PUT", path, {"endRange": "10.0.0.55"}) == conflict
    assert api.refusal("DELETE", f"/api/dhcp/leases/{rows(api, agent, 'leases')[-1]['id']}") == conflict
    assert agent.calls == []


def test_what_now_belongs_to_another_client_is_left_alone(api, add_dhcp, legacy):
    agent = add_dhcp(legacy)
    lease, printer = rows(api, agent, "leases")[0], printer_path(api, agent)

    agent.change_scope(LAB, reservations=[PRINTER._replace(mac="02005e0000aa")])
    response = api.send("DELETE", printer)
    assert (outcome(response), response.json()["present"][0]["mac"]) == ((409, "stale_value"), "02005e0000aa")

    agent.change_scope(LAB, leases=[Lease("10.0.0.50", "02005e0000bb", "pc2")])
    assert api.refusal("DELETE", f"/api/dhcp/leases/{lease['id']}") == (409, "stale_value")
    assert writes(agent) == []


def test_a_reservation_lost_midway_is_put_back(api, fleet, add_dhcp, legacy):
    agent = add_dhcp(legacy)
    if legacy:
        agent.fail(Fault.MIDWAY, route="update_reservation")
    else:
        agent.fail(Fault.ERROR, route="create_reservation", times=1)

    response = api.send("PUT", printer_path(api, agent), json={"name": "x"} if legacy else {"mac": "02005e000061"})

    assert (*outcome(response), response.json()["effect"]) == (502, "agent_update_reservation_failed", "restored")
    assert agent.scope(LAB).reservations == (PRINTER,)
    api.assert_equals(fleet)


def test_an_old_agent_without_body_routes_is_edited_by_path(api, fleet, add_dhcp):
    agent = add_dhcp()
    agent.missing = {BODY_ROUTES}

    api.delete(f"/api/dhcp/leases/{rows(api, agent, 'leases')[0]['id']}")
    api.put(printer_path(api, agent), {"name": "plotter"})
    assert agent.scope(LAB).reservations == (PRINTER._replace(name="plotter"),)
    api.delete(printer_path(api, agent))

    assert [lease.ip for lease in agent.scope(LAB).leases] == ["10.0.0.51"]
    api.assert_equals(fleet)


def test_a_scope_that_was_changed_in_part_is_reported_as_such(api, fleet, add_dhcp):
    agent = add_dhcp()
    agent.fail(Fault.MIDWAY, route="update_scope")

    response = api.send(
        "PUT", f"/api/dhcp/scopes/{api.scope(LAB)['id']}", json={"name": "New", "leaseDurationHours": 8}
    )

    assert (*outcome(response), response.json()["effect"]) == (502, "agent_update_scope_failed", "partial")
    assert (api.scope(LAB)["name"], api.scope(LAB)["leaseDurationHours"]) == ("New", 2)
    api.assert_equals(fleet)


def test_reservations_and_exclusions_go_to_both_partners(api, fleet, add_dhcp):
    first = add_dhcp()
    second = add_dhcp(legacy=True, name="dhcp2", partnerId=first.id)
    scope_id = api.scope(LAB, serverId=first.id)["id"]

    made = api.post("/api/dhcp/reservations", {"scopeId": scope_id, "ip": "10.0.0.70", "mac": "02005e000070"})
    assert (made["partner"]["serverName"], made["partner"]["status"]) == ("dhcp2", "applied")
    api.put(f"/api/dhcp/reservations/{made['id']}", {"name": "kiosk"})
    api.delete(printer_path(api, first))
    api.post("/api/dhcp/exclusions", {"scopeId": scope_id, "startIp": "10.0.0.30", "endIp": "10.0.0.39"})

    assert second.scope(LAB).reservations == (Reservation("10.0.0.70", "02005e000070", "kiosk"),)
    assert first.truth() == second.truth()
    assert [entry["serverName"] for entry in audited(api)] == ["dhcp1", "dhcp2"] * 4
    api.assert_equals(fleet)


def test_each_partners_result_is_reported(api, database, add_dhcp):
    first = add_dhcp()
    second = add_dhcp(name="dhcp2", partnerId=first.id)
    theirs = PRINTER._replace(mac="02005e0000aa")
    second.change_scope(LAB, reservations=[theirs])
    new = {"scopeId": api.scope(LAB, serverId=first.id)["id"], "ip": "10.0.0.70", "mac": "02005e000070"}

    deleted = api.delete(printer_path(api, first))
    assert (deleted["partner"]["status"], second.scope(LAB).reservations) == ("refused", (theirs,))
    assert "dhcp2" in deleted["warnings"][0]
    assert database.count("notifications") == 1

    first.fail(Fault.ERROR, route="create_reservation", times=1)
    assert api.refusal("POST", "/api/dhcp/reservations", new) == (502, "agent_create_reservation_failed")

    api.put(f"/api/servers/{second.id}", {"readOnly": True})
    assert "read-only" in api.post("/api/dhcp/reservations", new)["partner"]["message"]
    assert writes(second) == []
