import pytest

from scripts.fleet import Exclusion, Lease, Record, Reservation

RECORDS = [
    Record("web", "A", "10.0.0.1", 300),
    Record("db", "A", "10.0.0.2"),
    Record("www", "CNAME", "web.corp.test."),
    Record("_ldap._tcp", "SRV", "0 100 389 db.corp.test."),
]


@pytest.fixture(params=[False, True], ids=["modern", "legacy"])
def legacy(request):
    return request.param


@pytest.fixture
def add_dns(api, fleet, database):
    def add(legacy=False, records=(), **options):
        # Tests that want the delayed refresh shorten this.
        database.configure(operation_refresh_delay_seconds=600)
        agent = fleet.add_dns("dc1", legacy=legacy)
        agent.put_zone("corp.test", [*RECORDS, *records])
        agent.put_zone("0.0.10.in-addr.arpa", [Record("1", "PTR", "web.corp.test.")])
        agent.put_zone("10.in-addr.arpa")
        agent.id = api.synced(agent, **options)["id"]
        agent.calls.clear()
        return agent

    return add


@pytest.fixture
def add_dhcp(api, fleet, database):
    def add(legacy=False, name="dhcp1", **options):
        database.configure(operation_refresh_delay_seconds=600)
        agent = fleet.add_dhcp(name, legacy=legacy)
        agent.put_scope(
            "10.0.0.0/24",
            name="Lab",
            start="10.0.0.10",
            end="10.0.0.200",
            lease_seconds=7200,
            leases=[Lease("10.0.0.50", "02005e000050", "pc1"), Lease("10.0.0.51", "02005e000050", "pc1")],
            reservations=[Reservation("10.0.0.60", "02005e000060", "printer", "hall")],
            exclusions=[Exclusion("10.0.0.10", "10.0.0.19")],
        )
        agent.id = api.synced(agent, **options)["id"]
        agent.calls.clear()
        return agent

    return add
