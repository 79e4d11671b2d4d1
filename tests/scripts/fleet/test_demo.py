from scripts.fleet.demo import SITES, build_demo, step_demo


def test_addresses_pointers_and_leases_agree_as_the_demo_moves(fleet):
    build_demo(fleet)
    first = fleet.truth()
    for _ in range(200):
        step_demo(fleet)
    for site in SITES:
        dns, dhcp = fleet.agents[f"{site.name}-dns"], fleet.agents[f"{site.name}-dhcp"]
        assert dns.truth() != first[dns.name]
        rows = [row for zone in dns.listed().values() for row in zone]
        hosts = {(f"{name}.{site.domain}", value) for name, type, value, _ in rows if type == "A"}
        assert hosts == {(value[:-1], name[:-1]) for name, type, value, _ in rows if type == "PTR"}
        assert len(hosts) == len(dict(hosts)) == len(set(dict(hosts).values()))
        leases = {(lease.hostname, lease.ip) for scope in dhcp.scopes.values() for lease in scope.leases}
        assert leases == {(name, ip) for name, ip in hosts if not ip.startswith(f"{site.server_prefix}.")}


def test_the_demo_goes_on_after_a_visitor_deletes_a_zone_and_a_scope(fleet):
    build_demo(fleet)
    fleet.agents["hq-dns"].remove_zone("corp.example.com")
    dhcp = fleet.agents["hq-dhcp"]
    dhcp.remove_scope("10.10.1.0")
    before = dhcp.truth()
    for _ in range(50):
        step_demo(fleet)
    assert dhcp.truth() != before
