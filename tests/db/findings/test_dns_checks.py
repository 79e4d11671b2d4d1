"""Each zone holds true faults beside their innocent look-alikes, so that a check can neither miss nor over-report."""

from ipaddress import ip_address

from core.dns import Record as StoredRecord
from core.rows import Content
from core.times import now
from db import targets
from db.app import transaction
from scripts.fleet import Record
from tests.support.findings import found, refreshed


def alias(name, target):
    return Record(name, "CNAME", f"{target}.")


def pointer(name, target):
    return Record(name, "PTR", f"{target}.")


def test_an_alias_dangles_only_where_a_zone_of_ours_would_hold_its_target(api, fleet):
    inside, outside, elsewhere = (fleet.add_dns(name) for name in ("inside", "outside", "elsewhere"))
    innocent = {
        "case": "WEB.Corp.Test",
        "umlaut": "über.corp.test",
        "apex": "corp.test",
        "chained": "gone.corp.test",
        "text": "key._domainkey.corp.test",
        "wild": "a.b.apps.corp.test",
        "delegated": "x.lab.corp.test",
        "cut": "lab.corp.test",
        "foreign": "www.example.net",
        "similar": "x.notcorp.test",
        "split": "public.corp.test",
        "stub": "x.stub.test",
        "unread": "x.secondary.test",
        "other-network": "x.branch.test",
        "excluded": "x.secret.corp.test",
    }
    inside.put_zone(
        "Corp.Test",
        [
            Record("web", "A", "10.0.0.7"),
            Record("Über", "A", "10.0.0.8"),
            Record("key._domainkey", "TXT", "v=DKIM1"),
            Record("*.apps", "A", "10.0.0.7"),
            Record("lab", "NS", "ns.example.net."),
            Record("child", "NS", "ns.example.net."),
            alias("gone", "old.corp.test"),
            alias("in-child", "old.child.corp.test"),
            alias("only-in-branch", "branch-only.corp.test"),
            *(alias(name, target) for name, target in innocent.items()),
        ],
    )
    inside.put_zone("child.corp.test")
    inside.put_zone("secret.corp.test", [Record("x", "A", "10.0.0.9")])
    inside.put_zone("stub.test", type="Stub")
    inside.put_zone("secondary.test", type="Secondary", loaded=False)
    outside.put_zone("corp.test", [Record("public", "A", "192.0.2.1"), alias("gone", "old.corp.test")])
    elsewhere.put_zone("branch.test")
    elsewhere.put_zone("corp.test", [Record("branch-only", "A", "10.0.0.1")])
    api.register(inside, excludedZones=["secret.corp.test"])
    api.register(outside)
    api.register(elsewhere, network="branch")

    assert refreshed(api) == [
        ("cname_dangling", f"{name}.corp.test") for name in ("gone", "in-child", "only-in-branch")
    ]


def test_a_dname_answers_for_the_names_below_it(api, dns):
    api.synced(dns)
    # The Windows agents do not list this type.
    records = [
        StoredRecord("old", "DNAME", "new.test.", 60),
        StoredRecord("moved", "CNAME", "x.old.corp.test.", 60),
        StoredRecord("gone", "CNAME", "x.older.corp.test.", 60),
    ]
    with transaction():
        (zone,) = targets.known([int(api.zone("corp.test")["id"])])
        targets.store_reads([targets.Read(zone, now(), Content({StoredRecord: records}))])
    assert found(api) == [("cname_dangling", "gone.corp.test")]


def test_pointers_are_judged_across_the_servers_of_a_network(api, fleet):
    forward, reverse = fleet.add_dns("forward"), fleet.add_dns("reverse", legacy=True)
    hosts = {
        "web": "10.0.0.7",
        "second-name": "10.0.0.7",
        "bare": "10.0.0.8",
        "bare-too": "10.0.0.8",
        "moved": "10.0.0.9",
        "@": "10.0.0.20",
        "gc._msdcs": "10.0.0.21",
        "DomainDnsZones": "10.0.0.22",
        "*.apps": "10.0.0.23",
        "ns.lab": "10.0.0.24",
        "hosted": "10.0.0.25",
        "no-reverse-zone": "172.16.0.1",
        "in-wide-zone": "10.1.2.3",
        "bare-in-wide-zone": "10.1.2.4",
        "reverse-delegated": "10.1.3.1",
        "reverse-wildcard": "10.1.4.1",
    }
    forward.put_zone(
        "corp.test",
        [
            *(Record(name, "A", address) for name, address in hosts.items()),
            Record("lab", "NS", "ns.lab.corp.test."),
            alias("www", "web.corp.test"),
        ],
    )
    reverse.put_zone(
        "0.0.10.in-addr.arpa",
        [
            pointer("7", "Web.corp.test"),
            pointer("9", "moved.corp.test"),
            pointer("10", "moved.corp.test"),
            pointer("11", "retired.corp.test"),
            pointer("12", "www.corp.test"),
            pointer("13", "x.apps.corp.test"),
            pointer("14", "x.lab.corp.test"),
            pointer("25", "host.example.net"),
        ],
    )
    reverse.put_zone(
        "1.10.in-addr.arpa",
        [
            pointer("3.2", "in-wide-zone.corp.test"),
            Record("3", "NS", "ns.example.net."),
            pointer("*.4", "x.example.net"),
        ],
    )
    api.register(forward)
    api.register(reverse)

    assert refreshed(api) == [
        ("ptr_mismatch", "10.0.0.10"),
        ("ptr_missing", "10.0.0.8"),
        ("ptr_missing", "10.1.2.4"),
        ("ptr_orphaned", "10.0.0.11"),
    ]
    (mismatch,) = api.items("/api/findings", kind="ptr_mismatch")
    assert mismatch["message"] == "The PTR of 10.0.0.10 names moved.corp.test, which has another address."
    assert [(clue["serverName"], clue["detail"], clue["present"]) for clue in mismatch["evidence"]] == [
        ("reverse", "10.0.0.10 PTR moved.corp.test", True),
        ("forward", "moved.corp.test A 10.0.0.9", True),
        ("forward", "moved.corp.test A 10.0.0.10", False),
    ]


def test_classless_and_ipv6_reverse_zones(api, dns):
    hosts = {"fine": "192.0.2.5", "bare": "192.0.2.6", "theirs": "192.0.2.70"}
    six = {"fine": "2001:db8::5", "bare": "2001:db8::6"}
    dns.put_zone(
        "corp.test",
        [
            *(Record(name, "A", ip) for name, ip in hosts.items()),
            *(Record(name, "AAAA", ip) for name, ip in six.items()),
        ],
    )
    ours = [alias(str(n), f"{n}.0/26.2.0.192.in-addr.arpa") for n in range(1, 9)]
    dns.put_zone(
        "2.0.192.in-addr.arpa", [*ours, Record("0/26", "NS", "ns.corp.test."), alias("70", "70.rev.example.net")]
    )
    dns.put_zone("0/26.2.0.192.in-addr.arpa", [pointer("5", "fine.corp.test")])
    zone = "8.b.d.0.1.0.0.2.ip6.arpa"
    dns.put_zone(zone, [pointer(ip_address(six["fine"]).reverse_pointer.removesuffix(f".{zone}"), "fine.corp.test")])
    api.register(dns)

    assert refreshed(api) == [("ptr_missing", "192.0.2.6"), ("ptr_missing", "2001:db8::6")]
