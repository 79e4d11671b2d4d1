from actors.bulk.run import delete_old_bulk_changes
from scripts.fleet import Fault, Record
from tests.support.bulk import Bulk, edited, exported
from tests.support.edits import audited, in_background, record_path, values, writes
from tests.support.waiting import eventually

REVERSE = "0.0.10.in-addr.arpa"


def of_lines(api, *lines):
    return Bulk(api, "\n".join(["action,name,type,value,createPtr", *lines]), zoneId=api.zone("corp.test")["id"])


def additions(api, count):
    return of_lines(api, *(f",pc{n},A,10.0.0.{100 + n},yes" for n in range(count)))


def test_an_edited_export_is_applied_and_is_then_nothing_to_do(api, fleet, add_dns, legacy):
    agent = add_dns(legacy, [Record("absent", "A", "10.0.0.3")])
    data = exported(api, f"/api/dns/zones/{api.zone('corp.test')['id']}/records")
    data = edited(data, web={"value": "10.0.0.9", "ttl": "1h"}, db={"createPtr": "yes"}, www={"action": "delete"})
    data = "".join(line for line in data.splitlines(keepends=True) if "absent" not in line)
    data += f",,,,,{api.zone('corp.test')['id']},www,TXT,after the CNAME has gone\n"
    bulk = Bulk(api, data)
    assert (bulk.verdicts, agent.calls) == ({"unchanged": 3, "update": 2, "delete": 1, "create": 1}, [])

    ended = bulk.run()

    assert (ended["status"], ended["results"]) == ("completed", {"applied": 4})
    found = [values(agent, name) for name in ("web", "www", "absent")]
    assert found == [{"10.0.0.9"}, {"after the CNAME has gone"}, {"10.0.0.3"}]
    assert [values(agent, name, REVERSE) for name in "129"] == [set(), {"db.corp.test."}, {"web.corp.test."}]
    assert [entry["bulkChangeId"] for entry in audited(api)] == [bulk.id] * 4
    assert {change["user"] for change in api.items("/api/changes", kind="record")} == {"admin"}
    api.assert_equals(fleet)
    assert Bulk(api, data).verdicts == {"unchanged": 7}
    assert api.refusal("POST", f"{bulk.path}/apply") == (409, "bulk_change_started")


def test_rows_share_their_reads(api, fleet, add_dns):
    agent = add_dns()
    assert additions(api, 20).run()["results"] == {"applied": 20}
    assert len(writes(agent)) == 40
    assert len(agent.calls) - 40 < 15
    api.assert_equals(fleet)


def test_a_row_that_changed_since_the_dry_run_is_a_conflict_and_stops_only_what_needs_it(api, fleet, add_dns):
    agent = add_dns()
    bulk = of_lines(api, "delete,db,A,10.0.0.2", ",db,TXT,moved", ",new,A,10.0.1.1", ",x,A,bad", ",y,A,10.0.1.2")
    theirs = [Record("db", "A", "10.0.0.2", 60), Record("new", "CNAME", "web.corp.test.")]
    agent.change_zone("corp.test", remove=[Record("db", "A", "10.0.0.2")], add=theirs)

    assert bulk.run(skipProblems=True)["status"] == "failed"

    assert bulk.column("result") == ["conflict", "skipped", "conflict", None, "applied"]
    assert "db 60 A 10.0.0.2" in bulk.rows()[0]["message"]
    assert writes(agent) == ["create_record"]
    api.assert_equals(fleet)


def test_a_row_that_fails_is_put_back_gets_no_ptr_and_does_not_stop_the_rest(api, fleet, add_dns, legacy):
    agent = add_dns(legacy)
    agent.fail(Fault.MIDWAY, route="update_record", times=1)
    bulk = of_lines(api, ",app,A,10.0.0.31,yes", "update,db,A,10.0.0.32,yes", ",b,A,10.0.0.33,yes")

    bulk.run()

    assert bulk.column("result") == ["applied", "failed", "applied"]
    assert values(agent, "db") == {"10.0.0.2"}
    assert [len(values(agent, name, REVERSE)) for name in ("31", "32", "33")] == [1, 0, 1]
    api.assert_equals(fleet)


def test_a_colleagues_edit_goes_before_the_next_row(api, fleet, database, add_dns):
    agent = add_dns()
    path, gate = record_path(api, "www"), agent.hold(route="create_record", times=1)
    bulk = additions(api, 5).start()
    assert gate.arrived.wait(30)
    edit = in_background(api, "DELETE", path)
    eventually(lambda: database.count("edits") == 6)
    gate.release()

    assert edit.result().ok
    assert bulk.wait()["results"] == {"applied": 5}
    assert writes(agent) == [*["create_record"] * 2, "delete_record", *["create_record"] * 8]
    api.assert_equals(fleet)


def test_cancelling_finishes_the_row_that_was_sent_and_no_other(api, fleet, add_dns):
    agent = add_dns()
    gate = agent.hold(route="create_record", times=1)
    bulk = additions(api, 105).start()
    assert gate.arrived.wait(30)
    assert api.post(f"{bulk.path}/cancel")["status"] == "cancelling"
    gate.release()

    ended = bulk.wait()
    assert (ended["status"], ended["results"]) == ("cancelled", {"applied": 1, "cancelled": 104})
    assert (writes(agent), len(audited(api))) == (["create_record"] * 2, 1)
    api.assert_equals(fleet)


def test_a_killed_worker_loses_no_row_and_sends_none_twice(api, stack, fleet, database, add_dns):
    agent = add_dns()
    gate = agent.hold(route="create_record", moment="after", times=1)
    bulk = additions(api, 4).start()
    assert gate.arrived.wait(30)

    stack["quick-1"].kill()
    gate.release()
    stack.start()
    database.rows("UPDATE lanes SET lease_until = now()")

    assert bulk.wait()["results"] == {"applied": 4}
    assert (writes(agent), len(audited(api))) == (["create_record"] * 8, 4)
    api.assert_equals(fleet)


def test_an_unknown_outcome_is_replaced_once_the_server_can_be_read(api, fleet, add_dns):
    agent = add_dns(legacy=True)
    gate = agent.hold(route="create_record", times=1)
    bulk = of_lines(api, ",one,A,10.0.1.1", ",two,A,10.0.1.2").start()
    assert gate.arrived.wait(30)
    agent.fail(Fault.ERROR, route="records")
    gate.release()

    assert "unknown" in bulk.wait()["results"]
    agent.heal()
    eventually(lambda: "unknown" not in bulk.column("result"))
    assert (bulk.column("result")[0], values(agent, "one")) == ("applied", {"10.0.1.1"})


def test_rows_wait_for_a_sync(api, add_dns):
    agent = add_dns()
    gate = agent.hold(route="zones")
    api.post(f"/api/servers/{agent.id}/sync")
    bulk = additions(api, 1).start()
    assert bulk.column("result") == ["waiting"]
    gate.release()
    assert bulk.wait()["status"] == "completed"


def test_reservations_go_to_both_failover_partners(api, fleet, add_dhcp, legacy):
    first = add_dhcp(legacy)
    add_dhcp(legacy, name="dhcp2", partnerId=first.id)
    lines = ["delete,10.0.0.60,02-00-5E-00-00-60,", ",10.0.0.61,02005e000060,moved", ",10.0.0.62,02005e000062,new"]
    bulk = Bulk(api, "\n".join(["Scope,Action,IP Address,MAC,Name", *(f"10.0.0.0,{line}" for line in lines)]), "dhcp")
    assert [step["serverName"] for step in bulk.rows()[0]["steps"]] == ["dhcp1", "dhcp2"]

    assert bulk.run()["results"] == {"applied": 3}

    for scope in api.items("/api/dhcp/scopes"):
        assert [row["name"] for row in api.items(f"/api/dhcp/scopes/{scope['id']}/reservations")] == ["moved", "new"]
    api.assert_equals(fleet)
    assert api.refusal("GET", bulk.path.replace("dhcp", "dns")) == (404, "bulk_change_not_found")


def test_a_dry_run_expires(api, database, add_dns):
    add_dns()
    old = additions(api, 1)
    database.rows("UPDATE bulk_changes SET created_at = now() - interval '25 hours'")
    new = additions(api, 1)
    assert api.refusal("POST", f"{old.path}/apply") == (409, "bulk_change_expired")
    delete_old_bulk_changes()
    assert [change["id"] for change in api.items("/api/dns/bulk-changes")] == [new.id]
