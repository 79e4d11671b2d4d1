import pytest

from actors.servers import endpoint_of
from core.errors import Invalid

TRANSFER = {"role": "dns", "agent_url": "dns://ns1.corp.test", "zones": ["corp.test"]}
KEA = {"role": "DHCP", "kind": " KEA", "agent_url": "http://kea.corp.test:8000"}
KEY = "hmac-sha256:ledger:c2VjcmV0IQ=="


@pytest.mark.parametrize(
    "typed",
    [
        KEY,
        " ledger:c2VjcmV0IQ==\n",
        "HMAC-SHA256 : Ledger. : c2Vj cmV0IQ==",
        'key "ledger" {\r\n\talgorithm hmac-sha256;\r\n\tsecret "c2VjcmV0IQ==";\r\n};\r\n',
        'key ledger. { secret "c2VjcmV0IQ=="; algorithm "HMAC-SHA256"; }',
    ],
)
def test_a_tsig_key_is_read_in_each_usual_spelling(typed):
    assert endpoint_of(TRANSFER | {"api_key": typed}).key == KEY


def test_a_url_and_zones_get_one_spelling():
    typed = {"agent_url": " DNS://NS1.corp.test:53/ ", "zones": ["Corp.Test., corp.test\r\nbücher.test；_msdcs.x", ""]}
    endpoint = endpoint_of(TRANSFER | typed)
    assert (endpoint.kind, endpoint.url) == ("axfr", "dns://ns1.corp.test")
    assert endpoint.zones == ("_msdcs.x", "corp.test", "xn--bcher-kva.test")


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        (TRANSFER | {"zones": [" "]}, "invalid_server.zones_needed"),
        *((TRANSFER | {"zones": [zone]}, "invalid_server.zone") for zone in (".", "a..b", "10.0.0.0/24", "\ud800")),
        (TRANSFER | {"role": "DHCP"}, "invalid_server.kind_role"),
        (TRANSFER | {"kind": "agent"}, "invalid_agent_url.scheme"),
        (TRANSFER | {"kind": "bind"}, "invalid_server.kind"),
        (TRANSFER | {"agent_url": "dns://ns1/corp.test"}, "invalid_agent_url"),
        (TRANSFER | {"agent_url": "dns://169.254.0.1"}, "invalid_agent_url.address"),
        *(
            (TRANSFER | {"api_key": key}, "invalid_server.tsig_key")
            for key in ("c2VjcmV0", "k:not base64!", "k:", "k:é")
        ),
        (TRANSFER | {"api_key": "gss-tsig:k:c2VjcmV0"}, "invalid_server.tsig_algorithm"),
        (KEA | {"role": "DNS"}, "invalid_server.kind_role"),
        (KEA | {"zones": ["corp.test"]}, "invalid_server.zones_unwanted"),
        *((KEA | {"api_key": login}, "invalid_server.kea_login") for login in ("password", "a:b\nc", "a:\ud800")),
    ],
)
def test_a_bad_registration_names_its_cause(fields, code):
    with pytest.raises(Invalid) as raised:
        endpoint_of(fields)
    assert raised.value.message.code == code
    raised.value.message.text("en").encode()
