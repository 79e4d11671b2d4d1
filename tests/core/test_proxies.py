import pytest

from core.proxies import client_address, parse_networks

PROXIES = parse_networks(" 127.0.0.1; 10.0.8.1/24,\n2001:DB8::/64 ")


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client"),
    [
        ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("127.0.0.1", "198.51.100.1", "198.51.100.1"),
        ("::ffff:127.0.0.1", "198.51.100.1:50123", "198.51.100.1"),
        ("127.0.0.1", "203.0.113.9, 198.51.100.1, 10.0.8.7", "198.51.100.1"),
        ("2001:db8::1", "[2001:db8:1::9]:443", "2001:db8:1::9"),
        ("127.0.0.1", "198.51.100.1, unknown", "127.0.0.1"),
        ("127.0.0.1", "2001:db8:1::9%<b>", "2001:db8:1::9"),
        ("", "198.51.100.1", ""),
    ],
)
def test_only_what_a_configured_proxy_says_counts(peer, forwarded_for, client):
    assert client_address(peer, forwarded_for, PROXIES) == client
