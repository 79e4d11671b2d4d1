"""Only differences are written, and history gives back every earlier state."""

from datetime import UTC, datetime

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from scripts.fleet import Fleet, Lease, Record, Reservation


def rows(kind, *fields):
    return st.tuples(*fields).map(lambda values: kind(*values))


hosts = st.sampled_from(["10.0.0.2", "10.0.0.3", "10.0.0.4"])
macs = st.sampled_from(["02005e000001", "02005e000002"])
names = st.sampled_from(["a", "b", "wēi\\t"])
ttls = st.sampled_from([0, 60])
records = rows(Record, names, st.just("A"), hosts, ttls) | rows(Record, names, st.just("TXT"), names, ttls)
zones = st.dictionaries(st.sampled_from(["a.test", "b.test"]), st.lists(records, max_size=5, unique_by=lambda r: r[:3]))
scope = st.fixed_dictionaries(
    {
        "leases": st.lists(rows(Lease, hosts, macs, names), unique_by=lambda lease: lease.ip),
        "reservations": st.lists(rows(Reservation, hosts, macs, names), max_size=1),
    }
)
states = st.tuples(zones, st.none() | scope)


def held_at(database, table, columns, moment):
    held = database.rows(
        f"""SELECT key, {columns} FROM (
            SELECT target_id, since, 'infinity' AS until, {columns} FROM {table}
            UNION ALL SELECT target_id, since, until, {columns} FROM {table}_history
        ) periods JOIN targets t ON t.id = target_id WHERE since <= %(at)s AND %(at)s < until""",
        at=moment,
    )
    return sorted(map(tuple, held))


def history_at(database, moment):
    return (
        [row for row in held_at(database, "records", "name, type, value, ttl", moment) if row[2] != "SOA"],
        held_at(database, "leases", "ip, mac, hostname", moment),
        held_at(database, "reservations", "ip, mac, name", moment),
    )


def facts(dns, dhcp):
    scopes = dhcp.truth().items()
    return (
        sorted((zone, *row) for zone, held in dns.truth().items() for row in held if row[1] != "SOA"),
        sorted((key, *lease[:3]) for key, scope in scopes for lease in scope.leases),
        sorted((key, *reservation[:3]) for key, scope in scopes for reservation in scope.reservations),
    )


@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(states, min_size=2, max_size=6))
def test_each_refresh_equals_the_agents_and_history_gives_back_every_state(api, database, sequence):
    database.empty(keeping_token=api.token)
    with Fleet() as fleet:
        dns, dhcp = fleet.add_dns("dc1"), fleet.add_dhcp("dhcp1")
        api.register(dns)
        api.register(dhcp)
        past = {}
        for zones, scope in sequence:
            dns.zones.clear()
            dhcp.scopes.clear()
            for name, records in zones.items():
                dns.put_zone(name, records)
            if scope:
                dhcp.put_scope("10.0.0.0/24", **scope)
            assert api.run("/api/refresh", acceptEmpty=1)["status"] == "completed"
            api.assert_equals(fleet)
            past[database.value("SELECT clock_timestamp()")] = facts(dns, dhcp)
    assert {moment: history_at(database, moment) for moment in past} == past


def test_a_refresh_rewrites_only_the_rows_that_changed(api, database, dns):
    def places():
        return set(database.rows("SELECT ctid::text, name, type FROM records"))

    api.synced(dns)
    before = places()
    api.refresh()
    assert places() == before
    dns.change_zone("corp.test", add=[Record("new", "A", "10.0.0.8")])
    api.refresh()
    assert {row[1:] for row in places() - before} == {("new", "A"), ("@", "SOA")}
    assert database.count("records_history") == 0


def test_a_changed_row_keeps_its_id_and_first_sighting(api, database, dns):
    api.synced(dns)
    (before,) = api.records("corp.test", q="web")
    dns.put_zone("corp.test", [Record("web", "A", "10.0.0.7", ttl=60)])
    api.refresh()
    (after,) = api.records("corp.test", q="web")
    assert (after["id"], after["firstSeenAt"]) == (before["id"], before["firstSeenAt"])
    assert after["version"] != before["version"]
    assert database.rows("SELECT name, ttl FROM records_history") == [("web", 3600)]


def test_a_renewal_makes_no_history_unless_the_lease_had_lapsed(api, database, dhcp):
    def lease_until(year):
        dhcp.change_scope("10.0.0.0", leases=[Lease("10.0.0.50", "02", expires=datetime(year, 1, 1, tzinfo=UTC))])
        api.refresh()
        return database.count("leases_history")

    api.register(dhcp)
    assert [lease_until(2020), lease_until(2090), lease_until(2091)] == [0, 1, 1]


def test_deleting_a_server_closes_its_periods_and_keeps_them(api, database, dns):
    api.delete(f"/api/servers/{api.synced(dns)['id']}")
    assert [database.count(table) for table in ("records", "records_history", "zones_history")] == [0, 3, 1]
