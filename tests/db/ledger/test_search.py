"""Finding anything, in the latest snapshot of simulated servers."""

import pytest

from core.ledger.queries import parse_query
from core.permissions import BUILTIN_ROLES
from db.app import transaction
from db.ledger import search
from scripts.fleet import Fault, Lease, Record, Reservation
from tests.support.api import PASSWORD, Api
from tests.support.history import Past, hour, lease, stamp

RECORDS = [
    Record("web", "A", "10.0.0.7"),
    Record("Old-Web", "A", "10.0.1.7"),
    Record("web", "AAAA", "2001:db8::7"),
    Record("www", "CNAME", "web.corp.test."),
    Record("gc._msdcs", "A", "10.0.2.1"),
    Record("*.apps", "A", "10.0.2.2"),
    Record("Bücher", "A", "10.0.2.3"),
    Record("文件服务器", "A", "10.0.2.4"),
    Record("xn--mnchen-3ya", "A", "10.0.3.1"),
]


def add_dns(api, fleet, name, **fields):
    agent = fleet.add_dns(name)
    agent.put_zone("corp.test", RECORDS)
    agent.put_zone("0.0.10.in-addr.arpa", [Record("7", "PTR", "web.corp.test.")])
    api.synced(agent, **fields)
    return agent


@pytest.fixture
def dhcp(api, fleet):
    add_dns(api, fleet, "dc1")
    agent = fleet.add_dhcp("dhcp1")
    leases = [Lease("10.0.0.50", "02005e00aa01", "Laptop-1"), Lease("10.0.0.51", "02005e00aa01", "a\n<b>100%")]
    reserved = [Reservation("10.0.0.20", "02005e00bb02", "floor2-printer", "By the lifts")]
    agent.put_scope("10.0.0.0/24", name="Office", leases=leases, reservations=reserved)
    api.synced(agent)
    return agent


def found(api, q, **query):
    return [f"{hit.get('type', hit['kind'])} {hit['name']}" for hit in api.items("/api/search", q=q, **query)]


def test_an_address_a_range_a_mac_or_part_of_a_name_is_found(api, dhcp):
    leases = ["lease a\n<b>100%", "lease Laptop-1"]
    for q, hits in {
        "10.0.0.7": ["scope Office", "A web.corp.test", "PTR 10.0.0.7"],
        "10.0.0.48/28": ["scope Office", *leases[::-1]],
        "2001:DB8::/32": ["AAAA web.corp.test"],
        "02-00-5E-00-AA-01": leases,
        "AA:01": leases,
        " LAPTOP ": ["lease Laptop-1"],
        "lifts": ["reservation floor2-printer"],
        "offi": ["scope Office"],
        "%": ["lease a\n<b>100%"],
        "d-web.CORP.te": ["A Old-Web.corp.test"],
        "gc._msdcs.corp.test.": ["A gc._msdcs.corp.test"],
        "*.apps": ["A *.apps.corp.test"],
        "BÜCHER": ["A Bücher.corp.test"],
        "服务": ["A 文件服务器.corp.test"],
        "München": ["A xn--mnchen-3ya.corp.test"],
        "münchen.corp.test": ["A xn--mnchen-3ya.corp.test"],
        "nowhere": [],
        "-1.ip6.arpa": [],
        "\\": [],
    }.items():
        assert [hit for hit in found(api, q) if hit != "lease floor2-printer"] == hits, q
    by_name = found(api, "web")
    assert sorted(by_name[:2]) == ["A web.corp.test", "AAAA web.corp.test"]
    assert by_name[2:] == ["PTR 10.0.0.7", "A Old-Web.corp.test", "CNAME www.corp.test"]
    assert found(api, "web.corp.test") == by_name
    assert api.refusal("GET", "/api/search?q=+") == (400, "invalid_query")
    assert api.refusal("GET", "/api/addresses/10.0.0.256") == (400, "invalid_address")
    assert api.refusal("GET", "/api/addresses/10.0.0.7?at=01/02/2026+10:00") == (400, "invalid_time")


def test_a_hit_names_its_server_and_its_age_and_a_failed_read_is_no_coverage(api, dhcp):
    (before,) = api.items("/api/search", q="laptop")
    assert (before["serverName"], before["failing"], before["ageSeconds"] < 60) == ("dhcp1", False, True)
    dhcp.fail(Fault.CUT_JSON)
    failed = api.refresh()
    (after,) = api.items("/api/search", q="laptop")
    assert (after["readAt"], after["failing"]) == (before["readAt"], True)
    assert api.get("/api/addresses/10.0.0.50", at=failed["createdAt"])["certainty"] == "unknown"


def test_a_caller_finds_only_what_it_may_read(api, stack, database, dhcp):
    api.post("/api/settings/roles", {"key": "names", "name": "Names", "permissions": ["dns.read"]})
    database.add_user("namer", PASSWORD, "names")
    dhcp.put_scope("10.0.5.0/24")
    api.refresh()
    with Api(stack.url).sign_in("namer", PASSWORD) as namer:
        assert {hit["kind"] for hit in namer.items("/api/search", q="10.0.0.0/8")} == {"record"}
        assert namer.get("/api/addresses/10.0.0.50")["networks"] == []
        assert namer.items("/api/changes") == []
        assert namer.refusal("GET", f"/api/changes/{api.items('/api/changes')[0]['id']}") == (404, "change_not_found")


def test_replicas_show_each_fact_once(api, fleet):
    add_dns(api, fleet, "dc1", replicaGroup="corp")
    add_dns(api, fleet, "dc2", replicaGroup="corp")
    add_dns(api, fleet, "lab")
    hits = api.items("/api/search", q="10.0.1.7")
    assert sorted(sorted([hit["serverName"], *hit["alsoOn"]]) for hit in hits) == [["dc1", "dc2"], ["lab"]]


def test_a_mac_is_found_where_it_was_at_the_time(api):
    dhcp = Past("dhcp1")
    for at, ip in ((1, "10.0.0.50"), (3, "10.0.0.50"), (5, "10.0.0.60"), (7, "10.0.0.70")):
        dhcp.read(at, lease("0a", ip=ip))

    def places(at):
        hits = api.items("/api/search", q="02:00:5e:00:00:0a", at=stamp(at))
        return [(hit["address"], hit["certainty"], hit.get("side")) for hit in hits]

    assert places(0) == []
    assert places(2) == [("10.0.0.50", "observed", None)]
    assert places(4) == [("10.0.0.50", "uncertain", "before"), ("10.0.0.60", "uncertain", "after")]


def test_a_large_ledger_says_when_it_looked_only_at_the_starts_of_names_or_stopped_early(dhcp, monkeypatch):
    def hits(text, **options):
        with transaction():
            result = search.search(parse_query(text), None, BUILTIN_ROLES["viewer"], **options)
        return len(result.facts), result.starts_only, result.truncated

    monkeypatch.setattr(search, "QUICK_TO_SCAN", -10)
    assert hits("web") == hits("web.corp.test") == (2, True, False)
    assert hits("web", anywhere=True) == (5, False, False)
    assert hits("d-web") == (1, False, False)
    monkeypatch.setattr(search, "MOST_HITS", 2)
    assert hits("10.0.2.0/24") == (2, False, True)


def test_a_host_joins_its_address_and_only_admins_see_what_listens(api, stack, database):
    region = api.post("/api/regions", {"name": "east"})
    database.rows(
        """INSERT INTO host_periods (region_id, address, name, mac, listeners, first_observed, last_observed, ended_at)
        VALUES (%(region)s, '10.0.0.7', 'old', '', '[]', %(h1)s, %(h3)s, %(h5)s),
            (%(region)s, '10.0.0.7', 'web7', '', %(listeners)s, %(h5)s, %(h7)s, NULL);
        INSERT INTO hosts (region_id, address, name, os_type, status, listeners, first_observed, last_observed)
        VALUES (%(region)s, '10.0.0.7', 'web7', 'linux', 'reporting', %(listeners)s, %(h1)s, %(h7)s)""",
        region=region["id"],
        listeners='[{"name": "nginx", "exe": "/usr/sbin/nginx", "ports": [443]}]',
        **{f"h{number}": hour(number) for number in (1, 3, 5, 7)},
    )
    answers = [api.get("/api/addresses/10.0.0.7", at=stamp(at)) for at in (0, 2, 4, 6, 8)]
    assert [each["certainty"] for each in answers] == ["unknown", "observed", "uncertain", "observed", "unknown"]
    assert [fact["name"] for fact in answers[2]["networks"][0]["facts"]] == ["old", "web7"]
    assert (found(api, "eb7"), found(api, "10.0.0.0/24", at=stamp(2))) == (["host web7"], ["host old"])
    (view,) = api.get("/api/addresses/10.0.0.7")["networks"]
    assert (view["facts"][0]["listeners"][0]["ports"], len(view["timeline"])) == ([443], 2)

    database.add_user("olive", PASSWORD, "operator")
    with Api(stack.url).sign_in("olive", PASSWORD) as operator:
        for path in ("/api/addresses/10.0.0.7", f"/api/addresses/10.0.0.7?at={stamp(6)}", "/api/search?q=web7"):
            text = operator.send("GET", path).text
            assert ("web7" in text, "nginx" in text) == (True, False)
