"""Both generations of agent, their missing routes, and the odd data that real servers hold."""

import pytest

from scripts.fleet import Exclusion, Lease, Record, Reservation
from scripts.fleet.routing import BODY_ROUTES

GENERATIONS = pytest.mark.parametrize("legacy", [False, True], ids=["modern", "legacy"])


def rows(records):
    return {(each["name"], each["type"], each["value"]) for each in records if each["name"] != "@"}


@GENERATIONS
@pytest.mark.parametrize("missing", [set(), {"details"}, {"details", "scope", "probe"}], ids=str)
def test_scopes_are_read_whichever_routes_the_agent_has(api, fleet, legacy, missing):
    agent = fleet.add_dhcp("dhcp1", legacy)
    agent.missing = missing
    for subnet in ("10.0.0", "10.0.1"):
        agent.put_scope(
            f"{subnet}.0/24",
            leases=[Lease(f"{subnet}.50", "02005e000001", "pc1")],
            reservations=[Reservation(f"{subnet}.9", "02005e000009", "printer")],
            exclusions=[Exclusion(f"{subnet}.2", f"{subnet}.8")],
        )
    api.synced(agent)
    assert api.run(f"/api/dhcp/scopes/{api.scope('10.0.0.0')['id']}/refresh")["status"] == "completed"
    assert api.items("/api/servers")[0]["legacy"] is legacy
    api.assert_equals(fleet)


def test_an_agent_without_exclusions_still_gives_its_leases(api, fleet, dhcp):
    dhcp.missing = {"details", "exclusions"}
    api.synced(dhcp)
    api.assert_equals(fleet)


@pytest.mark.parametrize("trait", [{"missing": {BODY_ROUTES}}, {"parses_bodies": False}], ids=str)
def test_records_are_read_by_path_from_an_agent_that_takes_no_body(api, fleet, trait):
    agent = fleet.add_dns("old", legacy=True)
    vars(agent).update(trait)
    agent.put_zone("corp.test", [Record("web", "A", "10.0.0.7")])
    api.synced(agent)
    api.assert_equals(fleet)
    assert agent.calls[-1].path == "/dns/zones/corp.test/records"


def test_a_legacy_dns_agent_gets_one_call_at_a_time(api, fleet):
    agent = fleet.add_dns("old", legacy=True)
    agent.latency = 0.05
    for number in range(6):
        agent.put_zone(f"z{number}.test")
    api.synced(agent)
    assert agent.peak_in_flight == 1


def test_rows_that_a_legacy_agent_misreads_are_mended(api, fleet):
    records = [
        Record("laptop", "A", "10.0.0.20", aging=True),
        Record("laptop", "A", "10.0.0.21", aging=True),
        Record("mx", "A", "10.0.0.25"),
    ]
    agent = fleet.add_dns("old", legacy=True)
    agent.put_zone("corp.test", records)
    assert agent.listed() != agent.truth()
    api.synced(agent)
    assert rows(api.records("corp.test")) == {record[:3] for record in records}


def test_odd_records_are_stored_as_given_and_found(api, fleet, dns):
    dkim = "\n".join(f"{number:03}" + "k" * 250 for number in range(40))
    odd = [
        Record("mail._domainkey", "TXT", dkim),
        Record("gc._msdcs", "A", "10.0.0.2", ttl=0),
        Record("*.apps", "A", "10.0.0.3"),
        Record("BÜCHER", "A", "10.0.0.4"),
        Record("财务", "TXT", "tab\tand \\N backslash"),
        Record("old", "DNAME", "new.test."),
        Record("case", "TXT", "Token"),
        Record("case", "TXT", "token"),
    ]
    dns.lists_all_types = True
    dns.put_zone("corp.test", [*odd, odd[1]])
    dns.put_zone("0/26.2.0.192.in-addr.arpa", [Record("5", "PTR", "web.corp.test.")])
    api.synced(dns)
    api.assert_equals(fleet)
    assert [record["ttl"] for record in api.records("corp.test", q="_MSDCS")] == [0]
    for q, count in (("bücher", 1), ("财务", 1), ("*", 1), ("token", 2), ("%", 0)):
        assert len(api.records("corp.test", q=q)) == count, q
    assert len(api.records("0/26.2.0.192.in-addr.arpa")) == 3


def test_odd_leases_are_stored_whole_and_counted_truly(api, fleet, dhcp):
    leases = [
        Lease("10.0.0.20", "02005e000001", "twice"),
        Lease("10.0.0.21", "02005e000001", "twice"),
        Lease("10.0.0.22", "ab" * 255, "a\n<b>", expires=None),
        Lease("10.0.0.23", "02005e000003", "printer\0"),
        Lease("10.0.0.50", "3200000a", "BAD_ADDRESS", "Declined"),
    ]
    dhcp.put_scope("10.0.0.0/24", leases=leases, lease_seconds=-1)
    api.synced(dhcp)
    stored = api.in_scope("10.0.0.0", "leases")
    assert [lease["hostname"] for lease in stored] == ["twice", "twice", "a\n<b>", "printer\ufffd", "BAD_ADDRESS"]
    assert (stored[2]["mac"], stored[2]["expired"]) == ("ab" * 255, False)
    scope = api.scope("10.0.0.0")
    assert (scope["leaseCount"], scope["clientCount"], scope["declinedCount"]) == (5, 4, 1)


def test_two_servers_may_hold_the_same_scope_and_lease(api, fleet, dhcp):
    partner = fleet.add_dhcp("dhcp2")
    partner.scopes = dict(dhcp.scopes)
    api.synced(dhcp)
    api.synced(partner)
    api.assert_equals(fleet)
    assert len(api.get("/api/state")["leases"]) == 2
