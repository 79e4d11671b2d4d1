"""When a suspicion is raised, and when it must wait."""

from datetime import timedelta

import pytest

from core.config import config
from scripts.fleet import Fault, Lease, Record, Reservation
from tests.support.findings import found, refreshed
from tests.support.waiting import eventually

GONE = Record("gone", "CNAME", "old.corp.test.")
DANGLING = [("cname_dangling", "gone.corp.test")]


def let_grace_pass(database):
    database.rows("UPDATE findings SET due_at = due_at - %(grace)s", grace=config().replica_grace)


@pytest.fixture
def apart(api, fleet):
    """The forward and the reverse zone, each on a server of its own."""
    forward, reverse = fleet.add_dns("forward"), fleet.add_dns("reverse")
    forward.put_zone("corp.test")
    reverse.put_zone("0.0.10.in-addr.arpa")
    forward.server, reverse.server = api.synced(forward), api.synced(reverse)
    return forward, reverse


def test_a_change_is_not_held_against_a_zone_that_was_read_before_it(api, apart):
    forward, reverse = apart
    forward.change_zone("corp.test", add=[Record("new", "A", "10.0.0.8"), Record("bare", "A", "10.0.0.9")])
    reverse.change_zone("0.0.10.in-addr.arpa", add=[Record("8", "PTR", "new.corp.test.")])
    api.sync(forward.server)
    assert found(api) == []
    api.sync(reverse.server)
    assert found(api) == [("ptr_missing", "10.0.0.9")]


def test_a_client_that_registers_between_two_reads_of_one_refresh_is_no_finding(api, database, apart, dhcp):
    forward, reverse = apart
    api.synced(dhcp)
    listing = reverse.hold(route="zones")
    task = api.post("/api/refresh")
    assert listing.arrived.wait(30)
    reads = "SELECT count(*) FROM targets WHERE key = 'corp.test' AND read_at > (SELECT max(created_at) FROM tasks)"
    eventually(lambda: database.value(reads))
    forward.change_zone("corp.test", add=[Record("pc1", "A", "10.0.0.50")])
    reverse.change_zone("0.0.10.in-addr.arpa", add=[Record("50", "PTR", "pc1.corp.test.")])
    listing.release()
    api.wait_for(task)
    assert found(api) == []
    assert database.count("findings") == 1
    assert refreshed(api) == []
    assert database.count("findings") == 0


def test_a_lease_is_not_held_against_a_name_that_was_read_before_it(api, dns, dhcp):
    dns.put_zone("corp.test", [Record("pc1", "A", "10.0.0.50")])
    names, leases = api.synced(dns), api.synced(dhcp)
    dhcp.change_scope("10.0.0.0", leases=[Lease("10.0.0.50", "02005e000002", "pc2")])
    api.sync(leases)
    assert found(api) == []
    api.sync(names)
    assert found(api) == [("name_leased", "pc1.corp.test")]


@pytest.mark.parametrize("trouble", ["failed", "paused", "stale"])
def test_a_snapshot_in_trouble_raises_nothing_and_clears_nothing(api, database, apart, trouble):
    forward, reverse = apart
    path = f"/api/servers/{reverse.server['id']}"
    forward.change_zone("corp.test", add=[Record("bare", "A", "10.0.0.8")])
    assert refreshed(api) == [("ptr_missing", "10.0.0.8")]
    assert not api.items("/api/findings")[0]["stale"]

    if trouble == "failed":
        reverse.fail(Fault.CUT_JSON, target="0.0.10.in-addr.arpa")
        api.sync(reverse.server)
    elif trouble == "paused":
        api.put(path, api.get(path) | {"paused": True})
    else:
        database.rows("UPDATE targets SET read_at = read_at - %(age)s WHERE key <> 'corp.test'", age=timedelta(days=9))
        database.rows("UPDATE servers SET refresh_interval_minutes = 1440 WHERE name = 'reverse'")
    forward.change_zone("corp.test", add=[Record("bare-too", "A", "10.0.0.9")])
    api.sync(forward.server)
    found(api)
    # Even with no wait for a later read, it takes a snapshot that can be trusted.
    database.rows("UPDATE findings SET due_at = '2000-01-01'")
    assert found(api) == [("ptr_missing", "10.0.0.8")]
    assert api.items("/api/findings")[0]["stale"]


def test_replicas_show_a_fault_once_and_a_difference_only_after_the_grace_period(api, database, fleet):
    first, second = fleet.add_dns("first"), fleet.add_dns("second", legacy=True)
    for agent, ttl in ((first, 300), (second, 600)):
        agent.put_zone("corp.test", [GONE, Record("@", "NS", "ns.example.net."), Record("t", "TXT", "a  b", ttl)])
        api.register(agent, replicaGroup="forest")
    late, stuck = Record("late", "A", "10.0.0.1"), Record("stuck", "A", "10.0.0.2")
    first.change_zone("corp.test", add=[late, stuck])
    assert refreshed(api) == DANGLING
    assert refreshed(api) == DANGLING

    let_grace_pass(database)
    second.change_zone("corp.test", add=[late])
    first.change_zone("corp.test", add=[Record("newer", "A", "10.0.0.3")])
    assert refreshed(api) == [*DANGLING, ("replicas_differ", "corp.test")]
    (difference,) = api.items("/api/findings", kind="replicas_differ")
    assert [(clue["serverName"], clue["detail"], clue["present"]) for clue in difference["evidence"]] == [
        ("first", "stuck.corp.test A 10.0.0.2", True),
        ("second", "stuck.corp.test A 10.0.0.2", False),
    ]


def test_a_dead_replica_neither_hides_a_fault_nor_differs(api, database, fleet):
    old = Record("old", "A", "10.0.0.1")
    first, second = fleet.add_dns("first"), fleet.add_dns("second")
    for agent in (first, second):
        agent.put_zone("corp.test", [GONE, old, Record("@", "NS", "ns.example.net.")])
        api.synced(agent, replicaGroup="forest")
    first.fail(Fault.CUT_JSON, target="corp.test")
    second.change_zone("corp.test", remove=[old])
    assert refreshed(api) == DANGLING
    let_grace_pass(database)
    assert refreshed(api) == DANGLING


def test_failover_partners_differ_only_after_the_grace_period(api, database, fleet):
    first, second = fleet.add_dhcp("first"), fleet.add_dhcp("second", legacy=True)
    shared = [Lease("10.0.0.50", "02005e000001", "pc1"), Lease("10.0.0.51", "ff02005e0000020001", "long-id")]
    first.put_scope("10.0.0.0/24", leases=shared, reservations=[Reservation("10.0.0.60", "02005e000003")])
    second.put_scope("10.0.0.0/24", leases=shared)
    api.register(second, partnerId=api.register(first)["id"])
    assert refreshed(api) == []
    let_grace_pass(database)
    assert refreshed(api) == [("partners_differ", "10.0.0.0")]
    assert api.items("/api/findings")[0]["evidence"][0]["detail"] == "10.0.0.60 02005e000003"
