from db.runtime.client import client
from scripts.fleet import Record
from tests.support.edits import add_record, in_background, outcome, record_path, values, writes
from tests.support.waiting import eventually


def zone_refreshes(api):
    tasks = api.get("/api/refresh/tasks", limit="all")["items"]
    return [task["status"] for task in tasks if task["type"] != "runtime.refresh.server"]


def end_quiet_window(database):
    database.rows("UPDATE delayed_refreshes SET due_at = now()")


def is_waiting_again(database):
    return database.rows("SELECT FROM delayed_refreshes WHERE due_at > now()")


def test_twenty_quick_edits_give_one_refresh(api, fleet, database, add_dns):
    add_dns()
    dues = []
    for n in range(20):
        assert add_record(api, f"pc{n}", "A", f"10.0.1.{n}").status_code == 201
        dues.append(database.value("SELECT due_at FROM delayed_refreshes"))
    assert dues == sorted(set(dues))
    assert zone_refreshes(api) == []

    database.configure(operation_refresh_delay_seconds=1)
    api.delete(record_path(api, "db"))

    eventually(lambda: zone_refreshes(api) == ["completed"])
    assert database.count("delayed_refreshes") == 0
    api.assert_equals(fleet)


def test_the_delayed_refresh_waits_for_edits_and_syncs_and_survives_a_restart(api, stack, database, add_dns):
    agent = add_dns()
    api.delete(record_path(api, "www"))
    add_record(api, "9", "PTR", "x.test", "0.0.10.in-addr.arpa")

    gate = agent.hold(route="delete_record")
    edit = in_background(api, "DELETE", record_path(api, "db"))
    assert gate.arrived.wait(30)
    end_quiet_window(database)
    # The reverse zone's goes ahead, which shows that the forward zone's was passed over.
    eventually(lambda: zone_refreshes(api) == ["completed"])
    assert database.count("delayed_refreshes") == 1
    gate.release()
    assert edit.result().ok
    assert is_waiting_again(database)

    gate = agent.hold(route="zones")
    sync = api.post(f"/api/servers/{agent.id}/sync")
    assert api.refusal("DELETE", record_path(api, "web")) == (409, "agent_sync_running")
    end_quiet_window(database)
    eventually(lambda: is_waiting_again(database))
    gate.release()
    api.wait_for(sync)
    assert zone_refreshes(api) == ["completed"]

    stack["quick-1"].kill()
    stack.start()
    end_quiet_window(database)
    eventually(lambda: zone_refreshes(api) == ["completed", "completed"])


def test_a_read_that_began_before_an_edit_does_not_undo_it(api, fleet, add_dns):
    agent = add_dns()
    gate = agent.hold(route="records", moment="after", times=1)
    refresh = api.post(f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh")
    assert gate.arrived.wait(30)

    api.put(record_path(api, "db"), {"value": "10.0.0.9"})
    gate.release()

    assert api.wait_for(refresh)["status"] == "completed"
    api.assert_equals(fleet)


def test_an_edit_does_not_undo_what_a_later_read_found(api, fleet, database, add_dns):
    agent = add_dns()
    gate = agent.hold(route="delete_record")
    edit = in_background(api, "DELETE", record_path(api, "db"))
    assert gate.arrived.wait(30)

    agent.change_zone("corp.test", add=[Record("outside", "A", "10.0.0.99")])
    api.run(f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh")
    gate.release()

    assert edit.result().ok
    assert database.rows("SELECT name FROM records_history") == [("db",)]
    api.assert_equals(fleet)


def test_edits_of_one_zone_run_in_turn_and_others_do_not_wait(api, database, add_dns):
    agent = add_dns()
    path, gate = record_path(api, "db"), agent.hold(route="update_record", times=1)
    first = in_background(api, "PUT", path, {"value": "10.0.0.8"})
    assert gate.arrived.wait(30)
    second = in_background(api, "PUT", path, {"value": "10.0.0.9"})
    eventually(lambda: database.count("edits") == 2)

    assert add_record(api, "9", "PTR", "x.test", "0.0.10.in-addr.arpa").status_code == 201
    assert writes(agent) == ["update_record", "create_record"]
    gate.release()

    assert (outcome(first.result()), outcome(second.result())) == ((200, None), (409, "stale_value"))
    assert values(agent, "db") == {"10.0.0.8"}


def test_a_partners_copy_goes_before_the_rest_of_its_sync_within_its_call_limit(api, fleet, database, add_dhcp):
    first = add_dhcp()
    second = add_dhcp(name="dhcp2", partnerId=first.id, concurrency=1)
    gate = second.hold(route="scopes")
    sync = api.post(f"/api/servers/{second.id}/sync")
    assert gate.arrived.wait(30)

    body = {"scopeId": api.scope("10.0.0.0", serverId=first.id)["id"], "ip": "10.0.0.70", "mac": "02005e000070"}
    edit = in_background(api, "POST", "/api/dhcp/reservations", body)
    waiting = "SELECT FROM jobs WHERE urgent AND status = 'running' AND name = 'dhcp2'"
    eventually(lambda: database.rows(waiting))
    gate.release()

    assert edit.result().json()["partner"]["status"] == "applied"
    assert api.wait_for(sync)["status"] == "completed"
    read = ["scope", "details"]
    assert [call.route for call in second.calls] == ["health", "scopes", *read, "create_reservation", *read, "details"]
    assert second.peak_in_flight == 1
    api.assert_equals(fleet)


def test_a_waiting_refresh_shows_as_a_lock_key(api, database, add_dns):
    key = f"zonelease:lock:operation-refresh:dns.zone:{add_dns().id}:corp.test"
    api.delete(record_path(api, "www"))
    eventually(lambda: client().exists(key))
    end_quiet_window(database)
    eventually(lambda: not client().exists(key))


def test_a_dozen_hung_writes_hold_up_no_other_server(api, fleet, add_dns):
    add_dns()
    hung = fleet.add_dns("hung")
    zones = [f"zone{n}.test" for n in range(12)]
    for zone in zones:
        hung.put_zone(zone, [Record("old", "A", "10.0.0.1")])
    api.synced(hung, concurrency=len(zones))
    gate = hung.hold(route="delete_record")
    edits = [in_background(api, "DELETE", record_path(api, "old", zone)) for zone in zones]
    eventually(lambda: len(writes(hung)) == len(zones))

    assert add_record(api, "app", "A", "10.0.0.7").status_code == 201
    gate.release()
    assert all(edit.result().status_code in (200, 504) for edit in edits)
