import pytest

from core.dns import Record, addresses, reverse_network


@pytest.mark.parametrize(
    ("zone", "network"),
    [
        ("2.0.192.IN-ADDR.ARPA.", "192.0.2.0/24"),
        ("10.in-addr.arpa", "10.0.0.0/8"),
        ("64/26.2.0.192.in-addr.arpa", "192.0.2.64/26"),
        ("64-127.2.0.192.in-addr.arpa", "192.0.2.64/26"),
        ("8.b.d.0.1.0.0.2.ip6.arpa", "2001:db8::/32"),
        ("300.in-addr.arpa", None),
        ("corp.test", None),
    ],
)
def test_a_reverse_zone_covers_a_network(zone, network):
    assert reverse_network(zone) == network


@pytest.mark.parametrize(
    ("zone", "name", "address"),
    [
        ("2.0.192.in-addr.arpa", "192.0.2.5.", "192.0.2.5"),
        ("2.0.192.in-addr.arpa", "5", "192.0.2.5"),
        ("10.in-addr.arpa", "5.2.1", "10.1.2.5"),
        ("0/26.2.0.192.in-addr.arpa", "192.0.2.0/26.5.", "192.0.2.5"),
        ("8.b.d.0.1.0.0.2.ip6.arpa", "1" + ".0" * 23, "2001:0db8:0000:0000:0000:0000:0000:0001"),
        ("corp.test", "_ipp._tcp", None),
    ],
)
def test_a_ptr_is_about_the_address_in_its_name(zone, name, address):
    assert addresses(zone, [Record(name, "PTR", "web.corp.test.", 60)]) == [address]


def test_a_value_that_is_no_address_is_about_none():
    records = [Record("a", "A", "10.0.0.256", 60), Record("b", "TXT", "10.0.0.1", 60), Record("c", "A", "10.0.0.1", 60)]
    assert addresses("corp.test", records) == [None, None, "10.0.0.1"]
