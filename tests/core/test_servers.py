import pytest

from core.errors import Invalid
from core.servers import clean_url


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (" HTTP://DC1.Example.com:80/ ", "http://dc1.example.com"),
        ("https://dc1.example.com:8460/Agent//", "https://dc1.example.com:8460/Agent"),
        ("http://[2001:DB8::1]:8460", "http://[2001:db8::1]:8460"),
        ("http://bücher.example", "http://xn--bcher-kva.example"),
    ],
)
def test_a_url_has_one_spelling(typed, clean):
    assert clean_url(typed) == clean


@pytest.mark.parametrize("host", ["169.254.7.7", "[fe80::1]", "[::ffff:169.254.7.7]", "0.0.0.0", "224.0.0.1"])
def test_an_address_that_no_server_has_is_refused(host):
    with pytest.raises(Invalid, match=r"invalid_agent_url\.address"):
        clean_url(f"http://{host}:8460")
