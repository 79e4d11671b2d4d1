from concurrent.futures import ThreadPoolExecutor

from db.app import sql, transaction
from scripts.fleet import Exclusion, Lease, Record, Reservation
from tests.support.waiting import eventually


def test_state_and_pages_describe_a_row_alike(api, dns, dhcp):
    dhcp.put_scope(
        "10.0.0.0/24",
        leases=[Lease("10.0.0.50", "02005e000001", 'pc "1"')],
        reservations=[Reservation("10.0.0.9", "02005e000009", "打印机")],
        exclusions=[Exclusion("10.0.0.2", "10.0.0.8")],
    )
    api.synced(dns)
    api.synced(dhcp)
    state = api.get("/api/state")
    assert state["zones"] == api.items("/api/dns/zones")
    assert state["scopes"] == api.items("/api/dhcp/scopes")
    assert state["records"] == api.records("corp.test")
    for kind in ("leases", "reservations", "exclusions"):
        assert state[kind] == api.in_scope("10.0.0.0", kind)


def test_a_table_longer_than_one_piece_arrives_whole(api, fleet, dns):
    dns.put_zone("corp.test", [Record(f"h{number}", "TXT", "x") for number in range(4500)])
    api.synced(dns)
    api.assert_equals(fleet)


def test_state_is_of_one_moment_though_a_commit_falls_in_the_middle_of_it(api, dns, dhcp):
    api.synced(dns)
    api.synced(dhcp)
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'leases'::regclass"
    with ThreadPoolExecutor() as pool, transaction():
        sql("LOCK leases")
        state = pool.submit(api.get, "/api/state")
        eventually(lambda: sql(waiting).scalar())
        sql("DELETE FROM leases")
        sql("COMMIT")
    assert len(state.result()["leases"]) == 1
    assert api.get("/api/state")["leases"] == []
