from datetime import UTC, datetime

from scripts.fleet import Exclusion, Lease, Record, Reservation
from scripts.fleet.metrics import round_of
from tests.support.findings import found, refreshed
from tests.support.hosts import Hosts

PAST = datetime(2020, 1, 1, tzinfo=UTC)


def mac(number):
    return f"02005e{number:06x}"


def lease(number, hostname="", client=None, prefix="10.0.0", **fields):
    return Lease(f"{prefix}.{number}", client or mac(number), hostname, **fields)


def test_a_name_whose_address_went_to_another_host(api, fleet, dns, dhcp):
    names = {
        50: ["PC1"],
        51: ["old-pc"],
        52: ["server", "second-name"],
        53: ["printer"],
        54: ["lapsed"],
        55: ["declined"],
        56: ["nameless"],
        57: ["a-very-long-host-name"],
        58: ["newcomer", "wanderer"],
        59: ["@", "gc._msdcs"],
        60: ["johns-phone"],
        61: ["successor", "predecessor"],
        62: ["before-renaming"],
        70: ["in-another-network"],
    }
    dns.put_zone("corp.test", [Record(name, "A", f"10.0.0.{n}") for n, each in names.items() for name in each])
    leases = [
        lease(50, "pc1.corp.test"),
        lease(51, "new-pc"),
        lease(52, "server"),
        lease(54, "someone", expires=PAST),
        lease(55, "BAD_ADDRESS", "3700000a", state="Declined"),
        lease(56),
        lease(57, "A-VERY-LONG-HOS"),
        lease(58, "newcomer"),
        lease(59, "dc"),
        lease(60, "John's Phone"),
        lease(99, "wanderer"),
    ]
    reserved = [Reservation("10.0.0.53", mac(53), "NPI00A1")]
    earlier = [lease(53, "NPI00A1"), lease(61, "predecessor", mac(1)), lease(62, "before-renaming")]
    dhcp.put_scope("10.0.0.0/24", leases=[*leases, *earlier], reservations=reserved)
    branch = fleet.add_dhcp("branch")
    branch.put_scope("10.0.0.0/24", leases=[lease(70, "stranger")])
    api.register(dns)
    api.register(dhcp)
    api.register(branch, network="branch")
    assert refreshed(api) == [("name_leased", "old-pc.corp.test"), ("name_leased", "wanderer.corp.test")]

    later = [earlier[0], lease(61, "successor"), lease(62, "renamed")]
    dhcp.put_scope("10.0.0.0/24", leases=[*leases, *later], reservations=reserved)
    api.refresh()
    assert [subject for _, subject in refreshed(api)] == [
        "old-pc.corp.test",
        "predecessor.corp.test",
        "wanderer.corp.test",
    ]


def test_reservations_and_gateways_collide_only_with_another_clients_present_lease(api, fleet, dhcp):
    legacy = fleet.add_dhcp("legacy", legacy=True)
    for agent, prefix in ((dhcp, "10.0.0"), (legacy, "10.0.1")):
        own = [Reservation(f"{prefix}.{n}", mac(n)) for n in (10, 11)] + [Reservation(f"{prefix}.12", "01" + mac(12))]
        held = [lease(10, prefix=prefix), lease(12, client="01" + mac(12), prefix=prefix)]
        scope = agent.put_scope(f"{prefix}.0/24", leases=held, reservations=own)
        others = [
            lease(20, "squatter", mac(1), prefix),
            lease(21, "lapsed", mac(2), prefix, expires=PAST),
            lease(22, "BAD_ADDRESS", mac(3), prefix, state="Declined"),
            lease(23, "reserved-by-duid", mac(4), prefix),
        ]
        claims = [Reservation(f"{prefix}.{n}", mac(n)) for n in (20, 21, 22)] + [
            Reservation(f"{prefix}.23", "0004" * 9)
        ]
        agent.change_scope(scope.id, leases=[*scope.leases, *others], reservations=[*own, *claims])
        api.register(agent)
    dhcp.put_scope("10.0.2.0/24", leases=[lease(1, "laptop", prefix="10.0.2")])
    router = lease(1, "router", prefix="10.0.3")
    dhcp.put_scope("10.0.3.0/24", leases=[router], reservations=[Reservation(router.ip, router.mac)])

    assert refreshed(api) == [
        ("gateway_collision", "10.0.2.1"),
        ("reservation_collision", "10.0.0.20"),
        ("reservation_collision", "10.0.1.20"),
    ]


def test_a_host_collides_with_a_lease_of_another_mac_and_name(api, fleet, dhcp):
    dhcp.put_scope("10.0.0.0/24", leases=[lease(n, f"pc{n}") for n in range(50, 55)])
    api.synced(dhcp)
    hosts = Hosts(api, fleet)
    hosts.add(
        "office",
        *round_of("10.0.0.50", "static", mac_address=mac(1)),
        *round_of("10.0.0.51", "renamed", mac_address=mac(51)),
        *round_of("10.0.0.52", "PC52.corp.test", mac_address=mac(2)),
        *round_of("10.0.0.53", "no-mac"),
    )
    hosts.add("far", *round_of("10.0.0.54", "stranger", mac_address=mac(3)), network="branch")
    hosts.collect()
    # The lease may have ended before the host took the address.
    assert found(api) == []
    assert refreshed(api) == [("host_collision", "static")]


def test_scopes_overlap_unless_they_are_split_paired_inactive_or_in_another_network(api, fleet):
    first, second, far = (fleet.add_dhcp(name) for name in ("first", "second", "far"))
    first.put_scope("10.0.0.0/23")
    second.put_scope("10.0.1.0/24")
    far.put_scope("10.0.0.0/24")
    first.put_scope("10.1.0.0/24", leases=[lease(50, client=mac(1), prefix="10.1.0")])
    second.put_scope("10.1.0.0/24", leases=[lease(50, client=mac(2), prefix="10.1.0")])
    first.put_scope(
        "10.2.0.0/24", exclusions=[Exclusion("10.2.0.201", "10.2.0.254")], leases=[lease(9, prefix="10.2.0")]
    )
    second.put_scope("10.2.0.0/24", exclusions=[Exclusion("10.2.0.2", "10.2.0.200")])
    first.put_scope("10.3.0.0/24", leases=[lease(9, prefix="10.3.0")], active=False)
    second.put_scope("10.3.0.0/24")
    for agent in (first, second):
        agent.put_scope("10.4.0.0/24", leases=[lease(9, prefix="10.4.0")])
        agent.put_scope("10.5.0.0/24")
        api.register(agent)
    api.register(far, network="branch")

    assert [kind for kind, _ in refreshed(api)] == ["scopes_overlap"] * 2
    pairs = [sorted(clue["target"] for clue in each["evidence"]) for each in api.items("/api/findings")]
    assert sorted(pairs) == [["10.0.0.0", "10.0.1.0"], ["10.1.0.0", "10.1.0.0"]]


def test_a_nearly_full_scope_of_a_failover_pair_is_one_finding(api, fleet):
    first, second = fleet.add_dhcp("first"), fleet.add_dhcp("second")
    for agent in (first, second):
        agent.put_scope("10.0.0.0/24", end="10.0.0.11", leases=[lease(n) for n in range(2, 11)])
        lapsed = [lease(n, prefix="10.0.1", expires=PAST) for n in (10, 11)]
        agent.put_scope(
            "10.0.1.0/24", end="10.0.1.11", leases=[*(lease(n, prefix="10.0.1") for n in range(2, 10)), *lapsed]
        )
    api.register(second, partnerId=api.register(first)["id"])

    assert refreshed(api) == [("scope_full", "10.0.0.0/24")]
    assert api.items("/api/findings")[0]["message"] == "10.0.0.0/24 is 90% full."
