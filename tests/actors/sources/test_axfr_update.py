"""RFC 2136 updates of a real BIND."""

from contextlib import closing

import pytest

from actors.sources import connect
from actors.sources.base import Declined, Stale
from actors.sources.deadline import within
from core.dns import Record
from core.edits.changes import Change
from core.servers import AXFR, DNS, Endpoint
from tests.support.bind import dig, nsupdate

ZONE, REVERSE = "corp.test", "0/26.2.0.192.in-addr.arpa"
WEB = Record("web", "A", "192.0.2.7", 3600)
LINES = [
    "web A 192.0.2.7",
    "web A 192.0.2.8",
    "www CNAME web",
    'two TXT "a" "b"',
    "sub NS ns.sub",
    "ns.sub A 192.0.2.53",
    'odd CAA 0 issue "ca.test"',
]


@pytest.fixture
def source(bind, relay):
    bind.put_zone(ZONE, LINES)
    bind.put_zone(REVERSE, [])
    bind.put_zone(f"sub.{ZONE}", [])
    bind.put_zone("fixed.test", [], "allow-transfer { key netledger; };")
    bind.start()
    with closing(connect(Endpoint(DNS, relay.url, bind.key, False, kind=AXFR, zones=(ZONE,)))) as opened, within(120):
        yield opened


def held(source, zone=ZONE):
    return {record for record in source.read(zone).rows[Record] if record.type != "SOA"}


def test_each_type_is_created_updated_and_deleted_and_nothing_else_changes(source):
    cases = [
        (ZONE, "web", "A", "192.0.2.9", "192.0.2.10"),
        (ZONE, "bücher", "AAAA", "2001:db8::1", "2001:db8::2"),
        (ZONE, "*.apps", "CNAME", "web.corp.test.", "bücher.corp.test."),
        (ZONE, "@", "MX", "10 web.corp.test.", "20 web.corp.test."),
        (ZONE, "other", "NS", "a.invalid.", "b.invalid."),
        (ZONE, "_ldap._tcp", "SRV", "0 100 389 web.corp.test.", "0 0 0 ."),
        (ZONE, "dkim", "TXT", 'say "hi"; \\ ok', "é" * 1000),
        (REVERSE, "192.0.2.0/26.7.", "PTR", "web.corp.test.", "www.corp.test."),
    ]
    for zone, name, record_type, *values in cases:
        first, second = (Record(name, record_type, value, 3600) for value in values)
        before = held(source, zone)
        for old, new in ((None, first), (first, second), (second, None)):
            source.apply(zone, Change(old, new))
            assert held(source, zone) == before | ({new} - {None})


def test_a_name_can_be_changed_again_after_one_read(source):
    source.is_editing = True
    before, other = held(source), Record("web", "A", "192.0.2.9", 3600)
    for change in (Change(None, other), Change(WEB, None), Change(other, WEB)):
        source.apply(ZONE, change)
    assert held(source) == before


def test_awkward_records_can_be_changed(source, bind):
    source.apply(ZONE, Change(Record("two", "TXT", "a b", 3600), Record("two", "TXT", "a b", 0)))
    source.apply(ZONE, Change(Record("odd", "CAA", '0 issue "ca.test"', 3600), None))
    source.apply(ZONE, Change(Record("ns.sub", "A", "192.0.2.53", 3600), Record("ns.sub", "A", "192.0.2.54", 60)))
    assert {row for row in dig(bind, ZONE) if row[0] in ("two", "odd", "ns.sub")} == {
        ("two", "TXT", '"a" "b"', 0),
        ("ns.sub", "A", "192.0.2.54", 60),
    }


@pytest.mark.parametrize(
    "change",
    [
        Change(Record("web", "A", "192.0.2.1", 3600), None),
        Change(Record("web", "A", "192.0.2.7", 60), WEB),
        Change(None, Record("www", "A", "192.0.2.1", 60)),
        Change(None, Record("www", "CNAME", "elsewhere.test.", 60)),
    ],
)
def test_a_change_that_expects_something_else_is_stale(source, bind, change):
    before = dig(bind, ZONE)
    with pytest.raises(Stale):
        source.apply(ZONE, change)
    assert dig(bind, ZONE) == before


def test_the_server_itself_refuses_an_update_that_a_colleague_has_just_overtaken(source, bind, relay):
    def overtake(asked, wire):
        if asked == "UPDATE":
            nsupdate(bind, ZONE, delete=[("web", "A", "192.0.2.7")], add=[("web", 3600, "A", "192.0.2.77")])
        return wire

    relay.on_request = overtake
    with pytest.raises(Stale):
        source.apply(ZONE, Change(WEB, Record("web", "A", "192.0.2.99", 3600)))
    assert {row[2] for row in dig(bind, ZONE) if row[0] == "web"} == {"192.0.2.8", "192.0.2.77"}


@pytest.mark.parametrize(
    ("zone", "record", "code"),
    [
        ("fixed.test", WEB, "update_refused"),
        ("elsewhere.test", WEB, "update_not_primary"),
        (ZONE, Record("big", "TXT", "x" * 70_000, 60), "update_unsendable"),
        (ZONE, Record("é" * 40, "A", "192.0.2.1", 60), "update_unsendable"),
    ],
)
def test_an_update_that_cannot_be_made_says_why(source, zone, record, code):
    with pytest.raises(Declined, match=code):
        source.apply(zone, Change(None, record))
