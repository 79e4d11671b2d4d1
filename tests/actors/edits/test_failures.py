import pytest

from scripts.fleet import Fault, Record
from tests.support.edits import add_record, audited, in_background, outcome, record_path, values, writes
from tests.support.waiting import eventually

NEW = {"value": "10.0.0.9"}


def results(api):
    return [(entry["result"], entry["effect"]) for entry in audited(api)]


def test_a_record_lost_between_remove_and_add_is_put_back(api, fleet, add_dns, legacy):
    agent = add_dns(legacy)
    before = agent.truth()
    agent.fail(Fault.MIDWAY, route="update_record")

    assert api.refusal("PUT", record_path(api, "db"), NEW) == (502, "agent_update_record_failed")

    assert agent.truth() == before
    assert [entry["action"] for entry in api.items("/api/audit", result="failed")] == ["Updated DNS record"]
    assert results(api) == [("failed", "restored")]
    api.assert_equals(fleet)


def test_a_loss_that_cannot_be_mended_is_reported_with_its_value(api, fleet, add_dns):
    agent = add_dns()
    agent.fail(Fault.MIDWAY, route="update_record")
    agent.fail(Fault.ERROR, route="create_record")

    body = api.send("PUT", record_path(api, "web"), json=NEW).json()

    assert body["lost"] == {"name": "web", "type": "A", "value": "10.0.0.1", "ttl": 300}
    (notification,) = api.get("/api/notifications")["items"]
    assert all("web 300 A 10.0.0.1" in text for text in (body["message"], notification["message"]))
    assert values(agent, "1", "0.0.10.in-addr.arpa") == {"web.corp.test."}
    api.assert_equals(fleet)


@pytest.mark.parametrize("fault", [Fault.ERROR_AFTER, Fault.CUT_JSON, Fault.CUT_CONNECTION])
def test_a_write_that_worked_despite_its_reply_is_a_success(api, fleet, add_dns, fault):
    agent = add_dns()
    agent.fail(fault, route="create_record")

    assert add_record(api, "app", "A", "10.0.0.7").status_code == 201
    assert writes(agent) == ["create_record"]
    api.assert_equals(fleet)


def test_a_success_that_changed_nothing_is_a_failure(api, fleet, add_dns):
    agent = add_dns(legacy=True)
    gate = agent.hold(route="update_record")
    edit = in_background(api, "PUT", record_path(api, "db"), NEW)
    assert gate.arrived.wait(30)

    # The agent now finds the new value there, leaves the old one and reports success.
    agent.change_zone("corp.test", add=[Record("db", "A", NEW["value"])])
    gate.release()

    assert outcome(edit.result()) == (502, "agent_update_record_failed")
    assert values(agent, "db") == {"10.0.0.2", NEW["value"]}
    api.assert_equals(fleet)


def test_at_the_timeout_the_caller_is_answered_and_the_worker_waits_on(api, fleet, database, add_dns):
    agent = add_dns()
    database.configure(agent_operation_timeout_seconds=1)
    gate = agent.hold(route="update_record", moment="midway")

    response = api.send("PUT", record_path(api, "db"), json=NEW)
    assert outcome(response) == (504, "outcome_unknown")
    assert gate.arrived.wait(30)
    path = f"/api/dns/edits/{response.json()['editId']}"
    (step,) = api.get(path)["steps"]
    assert (step["effect"], step["old"]["value"]) == ("sent", "10.0.0.2")
    gate.release()

    eventually(lambda: api.get(path)["status"] == "applied")
    assert not gate.abandoned.is_set()
    assert results(api) == [("success", "applied")]
    api.assert_equals(fleet)


def test_an_edit_is_read_back_once_its_server_returns(api, fleet, database, add_dns):
    agent = add_dns()
    gate = agent.hold(route="update_record")
    agent.fail(Fault.MIDWAY, route="update_record")
    edit = in_background(api, "PUT", record_path(api, "db"), NEW)
    assert gate.arrived.wait(30)
    agent.fail(Fault.OFFLINE)
    gate.release()

    assert outcome(edit.result()) == (504, "outcome_unknown")
    assert api.get("/api/notifications")["total"] == 1
    agent.heal()

    eventually(lambda: results(api) == [("unknown", "sent"), ("failed", "restored")])
    assert (values(agent, "db"), writes(agent)) == ({"10.0.0.2"}, ["update_record", "create_record"])
    assert api.get("/api/notifications")["total"] == 0
    api.assert_equals(fleet)


@pytest.mark.parametrize(
    ("route", "moment", "result", "value", "sent"),
    [
        ("records", "after", ("failed", "pending"), "10.0.0.1", []),
        ("update_record", "midway", ("failed", "restored"), "10.0.0.1", ["update_record", "create_record"]),
        (
            "update_record",
            "after",
            ("success", "applied"),
            "10.0.0.9",
            ["update_record", "create_record", "delete_record"],
        ),
    ],
)
def test_a_killed_worker_leaves_a_true_account(
    api, stack, fleet, database, add_dns, route, moment, result, value, sent
):
    agent = add_dns()
    gate = agent.hold(route=route, moment=moment, times=1)
    edit = in_background(api, "PUT", record_path(api, "web"), NEW)
    assert gate.arrived.wait(30)

    stack["quick-1"].kill()
    database.rows("UPDATE lanes SET lease_until = now()")
    stack.start()

    assert eventually(lambda: results(api)) == [result]
    assert (values(agent, "web"), writes(agent)) == ({value}, sent)
    assert api.records("corp.test", q=value)[0]["createPtr"]
    api.assert_equals(fleet)
    edit.result()


def test_a_worker_that_was_taken_for_dead_sends_nothing_when_it_wakes(api, stack, database, add_dns):
    agent = add_dns()
    gate = agent.hold(route="records", moment="after", times=1)
    edit = in_background(api, "DELETE", record_path(api, "db"))
    assert gate.arrived.wait(30)

    database.rows("DELETE FROM lanes")
    assert outcome(edit.result()) == (502, "agent_delete_record_failed")
    logged = len(stack["quick-1"].log.read())
    gate.release()

    eventually(lambda: "lost its lease" in stack["quick-1"].log.read()[logged:])
    assert writes(agent) == []


def test_an_old_value_is_not_put_back_beside_the_one_that_a_colleague_has_set_since(api, fleet, add_dns):
    agent = add_dns()
    gate = agent.hold(route="update_record")
    agent.fail(Fault.MIDWAY, route="update_record")
    edit = in_background(api, "PUT", record_path(api, "db"), NEW)
    assert gate.arrived.wait(30)
    agent.fail(Fault.OFFLINE)
    gate.release()
    assert outcome(edit.result()) == (504, "outcome_unknown")

    agent.change_zone("corp.test", add=[Record("db", "A", "10.0.0.77")])
    agent.heal()

    eventually(lambda: results(api)[-1][0] != "unknown")
    assert (values(agent, "db"), writes(agent)) == ({"10.0.0.77"}, ["update_record"])


def test_a_value_that_the_snapshot_had_not_seen_does_not_stop_a_loss_being_put_back(api, add_dns):
    agent = add_dns()
    path = record_path(api, "db")
    agent.change_zone("corp.test", add=[Record("db", "A", "10.0.0.77")])
    agent.fail(Fault.MIDWAY, route="update_record")

    assert api.send("PUT", path, json=NEW).json()["effect"] == "restored"
    assert values(agent, "db") == {"10.0.0.2", "10.0.0.77"}


def test_deleting_a_server_during_its_edit_reports_no_loss(api, add_dns):
    agent = add_dns()
    gate = agent.hold(route="update_record")
    edit = in_background(api, "PUT", record_path(api, "db"), NEW)
    assert gate.arrived.wait(30)
    api.delete(f"/api/servers/{agent.id}")
    gate.release()

    assert outcome(edit.result()) == (504, "outcome_unknown")
    assert (values(agent, "db"), results(api)) == ({NEW["value"]}, [("unknown", "sent")])
