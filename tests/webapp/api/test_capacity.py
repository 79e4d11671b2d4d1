from datetime import UTC, datetime, timedelta

from actors.findings import delete_old_samples
from db.capacity import MOST_SAMPLES
from scripts.fleet import Exclusion, Fault, Lease, Record, Reservation
from scripts.fleet.metrics import round_of
from tests.support.accounts import signed_in
from tests.support.findings import check, refreshed
from tests.support.history import Past, hour, stamp
from tests.support.hosts import Hosts


def lease(number, **fields):
    return Lease(f"10.0.0.{number}", f"02005e{number:06x}", **fields)


def scope_path(api, **query):
    return f"/api/dhcp/scopes/{api.scope('10.0.0.0', **query)['id']}"


def history(api, **query):
    return [(sample["used"], sample["size"]) for sample in api.get(f"{scope_path(api)}/usage", **query)["samples"]]


def test_usage_is_stored_when_a_read_finds_it_changed(api, database, dhcp):
    api.register(dhcp)
    refreshed(api)
    dhcp.change_scope("10.0.0.0", leases=[lease(51)])
    refreshed(api)
    dhcp.change_scope("10.0.0.0", leases=[lease(51), lease(52), lease(53, expires=datetime(2020, 1, 1, tzinfo=UTC))])
    refreshed(api)
    dhcp.change_scope("10.0.0.0", exclusions=[Exclusion("10.0.0.2", "10.0.0.11")])
    api.refresh()
    assert history(api) == [(1, 253), (2, 253), (2, 243)]
    check()
    assert len(history(api)) == database.count("usage_samples") == 3


def test_old_samples_go_but_the_one_that_still_held_stays(api, database, dhcp):
    api.synced(dhcp)
    check()
    database.rows(
        """INSERT INTO usage_samples SELECT id, now() - days * interval '1 day', days, 253
        FROM targets, unnest('{50, 40, 10}'::int[]) days"""
    )
    delete_old_samples()
    assert database.rows("SELECT used FROM usage_samples ORDER BY at") == [(40,), (10,), (1,)]
    assert history(api, days=5) == [(10, 253), (1, 253)]
    first = api.get(f"{scope_path(api)}/usage", days=400)["samples"][0]
    assert (first["used"], (datetime.now(UTC) - datetime.fromisoformat(first["at"])) // timedelta(1)) == (40, 30)


def test_a_crowded_history_keeps_its_ends_and_its_peak(api, database, dhcp):
    api.synced(dhcp)
    check()
    database.rows(
        """INSERT INTO usage_samples
        SELECT id, now() - n * interval '1 minute', CASE n WHEN 5000 THEN 2 WHEN 1234 THEN 250 ELSE 100 END, 253
        FROM targets, generate_series(5, 5000) n"""
    )
    used = [used for used, _ in history(api)]
    assert (len(used), used[0], max(used), used[-1]) == (MOST_SAMPLES, 2, 250, 1)


def test_free_addresses_avoid_everything_that_the_network_knows(api, fleet, dns, dhcp):
    lapsed = lease(14, expires=datetime(2020, 1, 1, tzinfo=UTC))
    dhcp.put_scope(
        "10.0.0.0/24",
        start="10.0.0.0",
        end="10.0.0.255",
        exclusions=[Exclusion("10.0.0.2", "10.0.0.4")],
        leases=[lease(5), lease(6, state="Declined"), lapsed],
        reservations=[Reservation("10.0.0.8", "02005e000008")],
    )
    dns.put_zone("0.0.10.in-addr.arpa", [Record("9", "PTR", "x.example.net.")])
    partner, far = fleet.add_dhcp("partner"), fleet.add_dhcp("far")
    partner.put_scope("10.0.0.0/24", leases=[lease(10)])
    far.put_scope("10.0.0.0/24", leases=[lease(13)])
    server = api.synced(dhcp)
    api.synced(dns)
    api.synced(partner, partnerId=server["id"])
    api.synced(far, network="branch")
    hosts = Hosts(api, fleet)
    hosts.expect(hosts.add("office", *round_of("10.0.0.11", "static")), "10.0.0.12")
    hosts.collect()
    path = f"{scope_path(api, serverId=server['id'])}/free-addresses"

    free = api.get(path, count=3)
    assert (free["addresses"], free["total"]) == (["10.0.0.13", "10.0.0.14", "10.0.0.15"], 242)
    assert api.get(path, count=1000)["addresses"][-1] == "10.0.0.254"
    assert [(each["source"], bool(each["readAt"]), each["stale"]) for each in free["knowledge"]] == [
        ("dhcp", True, False),
        ("dns", True, False),
        ("hosts", True, False),
    ]
    dns.fail(Fault.CUT_JSON, target="corp.test")
    api.refresh()
    assert [each["source"] for each in api.get(path)["knowledge"] if each["stale"]] == ["dns"]

    api.post("/api/settings/roles", {"key": "dhcp", "name": "DHCP", "permissions": ["dhcp.read"]})
    theirs = signed_in(api, "team", "dhcp").get(path, count=3)
    assert (theirs["addresses"], [each["source"] for each in theirs["knowledge"]]) == (free["addresses"], ["dhcp"])


def test_a_scope_that_was_never_read_has_no_usage_and_nothing_known_to_be_free(api, dhcp):
    dhcp.fail(Fault.CUT_JSON, route="details")
    api.register(dhcp)
    refreshed(api)
    assert history(api) == []
    assert api.get(f"{scope_path(api)}/free-addresses") == {
        "addresses": [],
        "total": 0,
        "knowledge": [{"source": "dhcp", "readAt": None, "stale": True}],
    }


def test_no_usage_is_claimed_for_a_time_without_reads(api, database):
    dhcp = Past("dhcp1")
    for at in (100, 101, 103, 150, 151, 200):
        dhcp.read(at)
    path = f"{scope_path(api)}/usage"

    def gaps(**query):
        return [(gap["since"], gap["until"]) for gap in api.get(path, **query)["gaps"]]

    assert gaps() == [(stamp(103), stamp(150)), (stamp(151), stamp(200))]
    assert gaps(days=(datetime.now(UTC) - hour(160)).days) == [(stamp(151), stamp(200))]
    database.rows("UPDATE servers SET refresh_interval_minutes = 1440")
    assert gaps() == [(stamp(151), stamp(200))]


def test_hosts_are_out_of_date_once_their_region_fails_or_is_long_unread(api, database, fleet, dhcp):
    api.synced(dhcp)
    hosts = Hosts(api, fleet)
    region = hosts.add("office", *round_of("10.0.0.11", "static"))

    def is_stale():
        return api.get(f"{scope_path(api)}/free-addresses")["knowledge"][-1]["stale"]

    for error in ((422, "no space left"), None):
        hosts.collect()
        region.error = error
        hosts.collect()
        assert is_stale() == bool(error)
    database.rows("UPDATE hosts SET last_observed = now() - interval '3 days'")
    assert is_stale()
