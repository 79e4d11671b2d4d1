import pytest

from scripts.fleet import Exclusion, Lease, Record, Reservation

NUMBERS = [100, 9, 20, 3]


def column(items, name):
    return [item[name] for item in items]


@pytest.fixture
def records(api, dns):
    dns.put_zone("corp.test", [Record(f"h{number:03}", "A", f"10.0.0.{200 - number}") for number in range(121)])
    api.synced(dns)
    return f"/api/dns/zones/{api.zone('corp.test')['id']}/records"


@pytest.mark.parametrize("sort", ["", "-name", "type", "-ttl", " VALUE "])
def test_pages_hold_every_row_once_from_either_end(api, records, sort):
    pages = [api.get(records, page=page, pageSize=25, sort=sort) for page in range(1, 7)]
    assert [len(page["items"]) for page in pages] == [25, 25, 25, 25, 23, 0]
    assert [(page["total"], page["page"], page["pageSize"]) for page in pages] == [(123, n, 25) for n in range(1, 7)]
    assert [item for page in pages for item in page["items"]] == api.items(records, sort=sort)


def test_a_search_narrows_the_total(api, records):
    page = api.get(records, q=" H11", pageSize=3, sort="-name")
    assert (page["total"], column(page["items"], "name")) == (10, ["h119", "h118", "h117"])


def test_a_bad_query_is_refused_and_an_unknown_id_is_not_found(api, records):
    for query in ({"page": 0}, {"page": "x"}, {"pageSize": 10**9}, {"sort": "id; DROP"}, {"q": "\0"}):
        response = api.send("GET", records, params=query)
        assert (response.status_code, response.json()["field"]) == (400, *query)
    assert api.refusal("GET", "/api/dns/zones/nonsense/records") == (404, "zone_not_found")
    assert api.refusal("GET", f"/api/dhcp/scopes/{10**30}/leases") == (404, "scope_not_found")


def test_addresses_sort_as_numbers_everywhere(api, dns, dhcp):
    ordered = [f"10.0.0.{number}" for number in sorted(NUMBERS)]
    dns.put_zone("corp.test", [Record("h", "A", f"10.0.0.{number}") for number in NUMBERS])
    dns.put_zone("0.0.10.in-addr.arpa", [Record(str(number), "PTR", "h.corp.test.") for number in NUMBERS])
    for number in NUMBERS:
        dhcp.put_scope(f"10.0.{number}.0/24")
    dhcp.put_scope(
        "10.0.0.0/24",
        reservations=[Reservation(f"10.0.0.{number}", f"{number:012}") for number in NUMBERS],
        exclusions=[Exclusion(f"10.0.0.{number}", f"10.0.0.{number}") for number in NUMBERS],
    )
    api.synced(dns)
    api.synced(dhcp)
    assert column(api.records("corp.test", sort="value"), "value")[:4] == ordered
    assert column(api.records("0.0.10.in-addr.arpa"), "name")[2:] == [f"{address}." for address in ordered]
    for kind, name in (("leases", "ip"), ("reservations", "ip"), ("exclusions", "startIp")):
        assert column(api.in_scope("10.0.0.0", kind), name) == ordered
    scopes = api.items("/api/dhcp/scopes", sort="subnet")
    assert column(scopes, "subnet") == [f"10.0.{number}.0/24" for number in [0, *sorted(NUMBERS)]]


def test_a_mac_is_found_in_any_spelling(api, dhcp):
    dhcp.change_scope("10.0.0.0", leases=[Lease("10.0.0.50", "02005eab0001"), Lease("10.0.0.51", "02005ecd0002")])
    api.synced(dhcp)
    for q in ("02:00:5E:AB:00:01", "02-00-5e-ab-00-01", "0200.5eab.0001", "5EAB"):
        assert column(api.in_scope("10.0.0.0", "leases", q=q), "ip") == ["10.0.0.50"]


def test_create_ptr_needs_a_ptr_in_the_longest_matching_reverse_zone_of_the_same_server(api, fleet, dns):
    hosts = {"near": "10.0.0.1", "far": "10.0.1.1", "shadowed": "10.0.0.2", "wrong": "10.0.0.3", "away": "10.0.0.4"}
    dns.put_zone("corp.test", [Record(name, "A", address) for name, address in hosts.items()])
    dns.put_zone("0.0.10.in-addr.arpa", [Record("1", "PTR", "NEAR.corp.test."), Record("3", "PTR", "x.corp.test.")])
    dns.put_zone(
        "10.in-addr.arpa", [Record("1.1.0", "PTR", "far.corp.test."), Record("2.0.0", "PTR", "shadowed.corp.test.")]
    )
    other = fleet.add_dns("dc2")
    other.put_zone("0.0.10.in-addr.arpa", [Record("4", "PTR", "away.corp.test.")])
    api.synced(dns)
    api.synced(other)
    for records in (api.records("corp.test"), api.get("/api/state")["records"]):
        assert {record["name"] for record in records if record["createPtr"]} == {"near", "far"}
