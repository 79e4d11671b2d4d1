from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.dhcp import Scope
from core.dns import Record, addresses
from core.edits import records, scopes
from core.edits.text import unsafe_character
from core.errors import Refusal

ZONE = "corp.test"
LAB = Scope("10.0.0.0", "Lab", "", "10.0.0.0/24", "10.0.0.1", "10.0.0.10", "10.0.0.200", 5400, "Active")


def refused(function, *arguments, **typed):
    with pytest.raises(Refusal) as caught:
        function(*arguments, **typed)
    return caught.value.message.error_code, caught.value.details["field"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" web\t", "web"),
        ("web.Corp.Test", "web"),
        ("a.b.corp.test.", "a.b"),
        ("CORP.test.", "@"),
        ("*.apps", "*.apps"),
        ("gc._msdcs", "gc._msdcs"),
        ("bücher", "xn--bcher-kva"),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert records.new_record(ZONE, typed, "A", "10.0.0.1").name == name


@pytest.mark.parametrize("name", ["", "a b", "a..b", "-a", "a.*", "web.other.test.", "x" * 64, "a\nb", "a'b", "a/b"])
def test_bad_names(name):
    assert refused(records.new_record, ZONE, name, "A", "10.0.0.1") == ("invalid_record", "name")


@pytest.mark.parametrize(
    ("type", "typed", "value"),
    [
        ("aaaa", "2001:DB8:0::07", "2001:db8::7"),
        ("CNAME", "web", "web.corp.test."),
        ("CNAME", "@", "corp.test."),
        ("CNAME", "s1._domainkey.other.test", "s1._domainkey.other.test."),
        ("MX", " 010   mail.other.test ", "10 mail.other.test."),
        ("MX", "0 .", "0 ."),
        ("TXT", '"v=spf1 " "-all"', "v=spf1 -all"),
        ("TXT", "Keep  This", "Keep  This"),
    ],
)
def test_values_as_people_type_them(type, typed, value):
    assert records.new_record(ZONE, "x", type, typed).value == value


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("A", "10.0.0.010"),
        ("A", "::1"),
        ("AAAA", "fe80::1%lan"),
        ("AAAA", "10.0.0.1"),
        ("CNAME", "10.0.0.1"),
        ("MX", "mail"),
        ("SRV", "0 0 70000 a"),
    ],
)
def test_bad_values(type, value):
    assert refused(records.new_record, ZONE, "x", type, value) == ("dns_record_conflict", "value")


def test_an_update_keeps_what_is_only_spelled_another_way_and_never_ignores_a_new_name():
    old = Record("www", "CNAME", "Web.corp.test.", 60)
    assert records.changed_record(ZONE, old, "WWW.corp.test", "cname", "web") == old
    assert refused(records.changed_record, ZONE, old, name="ftp") == ("invalid_record", "name")
    long = Record("key", "TXT", "a\nb", 60)
    assert records.changed_record(ZONE, long, value="a\r\nb", ttl=5) == Record("key", "TXT", "a\nb", 5)


@pytest.mark.parametrize(
    ("zone", "address", "name"),
    [
        ("2.0.192.in-addr.arpa", "192.0.2.7", "192.0.2.7."),
        ("0.192.in-addr.arpa", "192.0.2.7", "7.2"),
        ("0/26.2.0.192.in-addr.arpa", "192.0.2.7", "192.0.2.0/26.7."),
        ("8.b.d.0.1.0.0.2.ip6.arpa", "2001:db8::7", "7" + ".0" * 23),
    ],
)
def test_a_ptr_is_named_as_reads_name_it(zone, address, name):
    record = records.new_record(zone, address, "PTR", "web.corp.test")
    assert record.name == name
    assert addresses(zone, [record]) != [None]
    assert refused(records.new_record, zone, "10.0.0.7", "PTR", "web.corp.test") == ("invalid_record", "name")


def test_reverse_zones_as_people_type_them():
    for typed in ("2.0.192", "192.0.2.0/24", "2.0.192.IN-ADDR.ARPA."):
        assert records.new_zone(typed, reverse=True).name == "2.0.192.in-addr.arpa"
    assert records.new_zone("2001:db8::/32", reverse=True).name == "8.b.d.0.1.0.0.2.ip6.arpa"
    for typed in ("192.0.2.0", "192.0.2.0/23", "192.0.2.5/24", "300.0.192", "corp.test"):
        assert refused(records.new_zone, typed, reverse=True) == ("invalid_zone", "name")


@pytest.mark.parametrize(
    "mac", ["02:00:5E:10:0A:01", "02-00-5e-10-0a-01 ", "0200.5e10.0a01", "02005E100A01", "02 00 5e 10 0a 01"]
)
def test_macs_as_people_type_them(mac):
    assert scopes.changed_reservation(LAB, None, [], "10.0.0.5", mac).mac == "02005e100a01"


def test_a_longer_client_id_must_be_a_known_one():
    assert (
        scopes.changed_reservation(LAB, None, ["0102005e100a01"], "10.0.0.5", "0102005e100a01").mac == "0102005e100a01"
    )
    assert refused(scopes.changed_reservation, LAB, None, [], "10.0.0.5", "0102005e100a01") == (
        "invalid_reservation",
        "mac",
    )


@pytest.mark.parametrize(
    ("seconds", "hours", "duration"),
    [(0, 0, 5400), (5400, 2, 5400), (5400, 8, 28800), (60, 2, 60), (-1, 0, -1), (0, 1, 3600)],
)
def test_lease_durations(seconds, hours, duration):
    changed = scopes.changed_scope(LAB, lease_duration_seconds=seconds, lease_duration_hours=hours)
    assert changed.lease_duration_seconds == duration


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"default_gateway": "10.0.0.255"}, ("invalid_default_gateway", "defaultGateway")),
        ({"start_range": "10.0.0.0"}, ("invalid_scope", "startRange")),
        ({"end_range": "10.0.0.9"}, ("invalid_scope", "endRange")),
        ({"start_range": "10.0.0.20", "end_range": "10.0.0.210"}, ("invalid_scope", "endRange")),
        ({"name": " "}, ("invalid_scope", "name")),
        ({"description": "it\u2019s"}, ("invalid_scope", "description")),
        ({"lease_duration_hours": 10**30}, ("invalid_scope", "leaseDurationHours")),
    ],
)
def test_bad_scopes(typed, expected):
    assert refused(scopes.changed_scope, LAB, **typed) == expected


PIECES = [".", "/", "-", "%", "::", "1", "24", "10.0.0.1", "ip6.arpa", "in-addr.arpa", '"', " ", "*", "@", "²"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join)


@given(
    TEXTS,
    TEXTS,
    st.sampled_from(["A", "AAAA", "PTR", "SRV", "TXT"]),
    st.sampled_from([ZONE, "10.in-addr.arpa", "1.ip6.arpa"]),
)
def test_any_text_is_refused_or_gives_a_row_that_is_safe_to_send(one, other, type, zone):
    for make in (
        lambda: records.new_record(zone, one, type, "a.test"),
        lambda: records.new_record(zone, "1.1.1", type, other),
        lambda: records.new_zone(one, reverse=zone != ZONE),
        lambda: scopes.new_scope(one, name=other),
        lambda: scopes.changed_scope(LAB, name=one, start_range=other),
        lambda: scopes.changed_reservation(LAB, None, [], "10.0.0.5", "02005e100a01", one, other),
    ):
        with suppress(Refusal):
            row = make()
            assert not any(unsafe_character(str(getattr(row, name))) for name in row.__struct_fields__)


def test_addresses_and_macs_may_be_full_width():
    assert records.new_record(ZONE, "app", "A", "１０。０。０。７").value == "10.0.0.7"
    reservation = scopes.changed_reservation(LAB, None, [], ip="10。0。0。60", mac="02：00：5E：10：0A：01")
    assert (reservation.ip, reservation.mac) == ("10.0.0.60", "02005e100a01")
    assert scopes.changed_scope(LAB, default_gateway="10．0．0．1", end_range="10。0。0。200") == LAB
