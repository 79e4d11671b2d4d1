from actors.restored import end_unfinished_work
from db.app import transaction
from scripts.fleet import Fault
from tests.support.bulk import Bulk
from tests.support.edits import in_background, outcome, record_path, writes


def test_a_bulk_change_that_a_backup_caught_sends_no_further_row(api, dns):
    server = api.synced(dns)
    bulk = Bulk(api, "name,type,value\napp,A,10.0.0.8", zoneId=api.zone("corp.test")["id"])
    # Its rows wait while the server syncs.
    gate = dns.hold(route="zones")
    api.post(f"/api/servers/{server['id']}/sync")
    assert gate.arrived.wait(30)
    bulk.start()

    with transaction():
        end_unfinished_work()
    gate.release()

    assert (bulk.wait()["status"], writes(dns)) == ("cancelled", [])


def test_an_edit_whose_outcome_was_unknown_is_not_taken_up_again(api, database, dns):
    api.synced(dns)
    gate = dns.hold(route="update_record")
    dns.fail(Fault.MIDWAY, route="update_record")
    edit = in_background(api, "PUT", record_path(api, "web"), {"value": "10.0.0.9"})
    assert gate.arrived.wait(30)
    dns.fail(Fault.OFFLINE)
    gate.release()
    assert outcome(edit.result()) == (504, "outcome_unknown")

    with transaction():
        end_unfinished_work()

    assert database.rows("SELECT status, start_at FROM edits") == [("unknown", None)]
