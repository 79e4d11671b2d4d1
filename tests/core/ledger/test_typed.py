"""Searches and times as people type them."""

from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Invalid
from core.ledger.moments import parse_moment
from core.ledger.queries import parse_address, parse_query

BERLIN = ZoneInfo("Europe/Berlin")
# A Thursday.
NOW = datetime(2026, 1, 15, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed",
    [
        "2026-01-13T13:30:00Z",
        "2026-01-13t13:30:00.000z",
        "2026-01-13T21:30:00+08:00",
        "2026-01-13T21:30:00 08:00",
        "2026-01-13 21:30:00 08:00",
        "2026-01-13 08:30 -0500",
        "2026-01-13 21:30 UTC+8",
        "2026-01-13 13:30 UTC",
        "2026-01-13 21:30 asia/shanghai",
        "20260113T133000Z",
        "  2026-01-13   14:30 ",
        "2026-01-13T14:30",
        "2026/1/13 14:30",
        "2026年1月13日 14：30",
        "13.01.2026 14:30",
        "1/13/2026 2:30 PM",
        "1/13/2026 2:30:00 p.m.",
        "13 Jan 2026 14:30",
        "January 13, 2026 at 2:30pm",
        "Tue, 13 Jan 2026 13:30:00 GMT",
        "Tue Jan 13 13:30:00 UTC 2026",
        "Tue Jan 13 2026 21:30:00 GMT+0800 (China Standard Time)",
        "[13/Jan/2026:13:30:00 +0000]",
        "Jan 13 14:30:00",
        "last Tuesday 14:30",
        "tuesday at 2:30 pm",
        "前天 14:30",
        "2790 minutes ago",
        "1768311000",
        "1768311000000",
        "\u200e1/\u200e13/\u200e2026 2:30:00 PM",
        "01/13/26,14:30:00",
        "2026\u201301\u201313_14:30",
        "Jan 13, 2026 @ 14:30:00.000",
        "2026-01-13 21:30:00 +0800 CST",
        "last tue 14:30",
        "2:30 pm last tuesday",
        "46.5 hours ago",
        "now-2790m",
        "2026/1/13 下午2:30",
        "2026年1月13日14时30分",
        "前天下午2点半",
        "2790分钟前",
    ],
)
def test_every_spelling_of_a_time_gives_the_same_moment(typed):
    assert parse_moment(typed, BERLIN, NOW) == datetime(2026, 1, 13, 13, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-01-02 10:00", "2026-01-02T09:00Z"),
        ("2026.01.02 10:00", "2026-01-02T09:00Z"),
        ("2026-01-02T10:00:00.12-03", "2026-01-02T13:00:00.12Z"),
        ("01/01/2026 10:00", "2026-01-01T09:00Z"),
        ("Dec 31 23:00", "2025-12-31T22:00Z"),
        ("last thursday 9am", "2026-01-08T08:00Z"),
        ("an hour ago", "2026-01-15T11:00Z"),
        ("noon yesterday", "2026-01-14T11:00Z"),
        ("9:15", "2026-01-15T08:15Z"),
        ("2025-10-26 02:30+01:00", "2025-10-26T01:30Z"),
    ],
)
def test_times_that_only_look_ambiguous(typed, meant):
    assert parse_moment(typed, BERLIN, NOW) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("typed", "code", "hint"),
    [
        ("01/02/2026 10:00", "invalid_time.order", "2026-01-02 or 2026-02-01"),
        ("1.2.2026 10:00", "invalid_time.order", "2026-01-02 or 2026-02-01"),
        ("2025-10-26 02:30", "invalid_time.repeated", "+02:00 or +01:00"),
        ("2025-03-30 02:30", "invalid_time.skipped", "Europe/Berlin"),
        ("2026-01-13 10:00 CST", "invalid_time.zone", "CST"),
        ("2026-01-13", "invalid_time.clock", "time of day"),
        ("yesterday", "invalid_time.clock", "time of day"),
        ("13/01/26 10:00", "invalid_time.order", "2013-01-26 or 2026-01-13"),
        ("2026-01-13 14:30-15:00", "invalid_time", "cannot be read"),
        ("2026-02-30 10:00", "invalid_time", "cannot be read"),
        ("0001-01-01T00:00+14:00", "invalid_time", "cannot be read"),
        ("soon", "invalid_time", "cannot be read"),
        ("12", "invalid_time", "cannot be read"),
    ],
)
def test_a_time_that_could_mean_two_moments_or_none_is_refused(typed, code, hint):
    with pytest.raises(Invalid) as refusal:
        parse_moment(typed, BERLIN, NOW)
    assert refusal.value.message.code == code
    assert hint in refusal.value.message.text("en")


def test_a_bare_date_takes_the_clock_that_its_field_gives():
    assert parse_moment("2026-01-13", BERLIN, NOW, clock=time.min) == datetime(2026, 1, 12, 23, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "network"),
    [
        *((text, "10.0.1.5/32") for text in (" 10.0.1.5 ", "010.000.001.005", "10.0.1.5:443", "10.0.1[.]5")),
        *((text, "10.0.1.5/32") for text in ("１０。０。１。５", "::ffff:10.0.1.5", "5.1.0.10.in-addr.arpa.")),
        *((text, "10.0.1.0/24") for text in ("10.0.1.77/24", "10.0.1.0 / 255.255.255.0", "10.0.1", "10.0.1.*")),
        *((text, "10.0.1.5/32") for text in ("\u202a10.0.1.5\u200b", "(10.0.1.5),", "10.0.1.5#53211")),
        *((text, "10.0.1.0/24") for text in ("10.0.1.0 255.255.255.0", "10.0.1.x")),
        ("https://10.0.1.5:8443/login", "10.0.1.5/32"),
        *((text, "2001:db8::1/128") for text in ("2001:DB8:0::1", "[2001:db8::1]:53", "2001:db8::1%eth0")),
    ],
)
def test_addresses_and_ranges(typed, network):
    assert str(parse_query(typed).network) == network


@pytest.mark.parametrize(
    "typed",
    ["02:00:5E:00:0A:01", "02-00-5e-00-0a-01", "0200.5e00.0a01", "02005E000A01", "2:0:5e:0:a:1", "02005e-000a01"],
)
def test_macs(typed):
    assert parse_query(typed)[:2] == (None, "02005e000a01")


@pytest.mark.parametrize("typed", ["01:02:00:5e:00:0a:01", "0102.005e.000a.01", "02005e\u2013000a01"])
def test_a_mac_inside_a_client_id_or_with_a_word_processors_dashes(typed):
    assert parse_query(typed).mac == "02005e000a01"


@pytest.mark.parametrize(
    "typed", ["https://Web.corp/a?b", r"\\web.corp\share", "web.corp:443", "web[.]corp", "ＷＥＢ。corp", "“web.corp”"]
)
def test_a_name_is_taken_out_of_what_surrounds_it(typed):
    assert parse_query(typed).name == "web.corp"


@pytest.mark.parametrize("typed", ["", " . ", "*", "*.", ".*.", "10.0.0.0/33", "10.0.0.300/24", "10.0.0.1-10.0.0.9"])
def test_a_search_for_nothing_or_for_a_bad_range_is_refused(typed):
    with pytest.raises(Invalid):
        parse_query(typed)


@given(
    st.text(max_size=40)
    | st.text("0a.-", max_size=80).map("{}.ip6.arpa".format)
    | st.text("0123456789:./-+ tzapm", max_size=30)
)
def test_any_text_is_read_or_refused(text):
    for read in (parse_query, parse_address, lambda typed: parse_moment(typed, BERLIN, NOW)):
        try:
            result = read(text)
        except Invalid as refusal:
            result = refusal.message.text("en")
        assert result
