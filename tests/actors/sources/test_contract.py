"""What every source promises, whatever it talks to."""

import socket
import threading
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

from actors.sources import SOURCES, connect, tcp
from actors.sources.base import Declined
from actors.sources.deadline import TimedOut, within
from core.config import config
from core.dhcp import Exclusion, Lease, Reservation
from core.dns import Record
from core.edits.changes import Change
from core.errors import SourceFailure
from core.servers import AGENT, AXFR, DHCP, DNS, KEA, Endpoint
from scripts import fleet as simulated
from tests.support.kea import lease_line

CASES = [(*key, legacy) for key in SOURCES for legacy in ((False, True) if key[1] == AGENT else (False,))]
RECORDS = [
    ("web", "A", "10.0.0.7"),
    ("web", "AAAA", "2001:db8::7"),
    ("www", "CNAME", "web.corp.test."),
    ("@", "MX", "10 web.corp.test."),
    ("_ldap._tcp", "SRV", "0 100 389 web.corp.test."),
    ("note", "TXT", "hello"),
]


class Served(NamedTuple):
    endpoint: Endpoint
    target: str
    absent_target: str
    wrong_key: str
    addition: object


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0]}-{case[1]}{'-legacy' * case[2]}")
def served(request):
    """The same zone, or the same scope, on each kind of server."""
    role, kind, legacy = request.param
    server = request.getfixturevalue({AGENT: "fleet", AXFR: "bind", KEA: "kea"}[kind])
    SET_UPS[role, kind](server := add_agent(server, role, legacy) if kind == AGENT else server)
    endpoint = Endpoint(role, server.url, server.key, False, legacy, kind=kind, zones=("corp.test",))
    if role == DNS:
        return Served(endpoint, "corp.test", "none.test", "netledger:d3Jvbmc=", Record("new", "A", "10.0.0.8", 3600))
    return Served(endpoint, "10.0.0.0", "10.9.9.0", "netledger:wrong", Exclusion("10.0.0.70", "10.0.0.71"))


def add_agent(fleet, role, legacy):
    return (fleet.add_dns if role == DNS else fleet.add_dhcp)("agent", legacy=legacy)


def set_up_dns_agent(agent):
    agent.put_zone("corp.test", [simulated.Record(*record, 3600) for record in RECORDS])


def set_up_bind(bind):
    bind.put_zone("corp.test", map(" ".join, RECORDS))
    bind.start()


def set_up_dhcp_agent(agent):
    agent.put_scope(
        "10.0.0.0/24",
        leases=[simulated.Lease("10.0.0.50", "02005e000001", "pc1")],
        reservations=[simulated.Reservation("10.0.0.60", "02005e000002", "printer")],
        exclusions=[simulated.Exclusion("10.0.0.20", "10.0.0.29")],
    )


def set_up_kea(kea):
    pools = [{"pool": "10.0.0.10 - 10.0.0.19"}, {"pool": "10.0.0.30 - 10.0.0.99"}]
    hosts = [{"ip-address": "10.0.0.60", "hw-address": "02:00:5E:00:00:02", "hostname": "printer"}]
    subnet = {"id": 1, "subnet": "10.0.0.0/24", "pools": pools, "reservations": hosts}
    kea.configure({"subnet4": [subnet]}, [lease_line("10.0.0.50", "02:00:5e:00:00:01", hostname="pc1")])


SET_UPS = {
    (DNS, AGENT): set_up_dns_agent,
    (DNS, AXFR): set_up_bind,
    (DHCP, AGENT): set_up_dhcp_agent,
    (DHCP, KEA): set_up_kea,
}


def read(served, seconds=60, **changes):
    with closing(connect(replace(served.endpoint, **changes))) as source, within(seconds):
        source.list_targets()
        return source.read(served.target)


def at_port(served, port, host="127.0.0.1"):
    return urlsplit(served.endpoint.url)._replace(netloc=f"{host}:{port}").geturl()


def test_the_same_data_gives_the_same_rows(served):
    with closing(connect(served.endpoint)) as source, within(60):
        source.check()
        source.probe()
        assert [target.key for target in source.list_targets()] == [served.target]
        content = source.read(served.target)
        assert source.read_again(served.target).digest == content.digest
        assert source.marker(served.target) == content.marker
        assert 1 <= source.most_calls(8, whole_server=True) <= 8
    if served.endpoint.role == DNS:
        assert {row for row in content.rows[Record] if row.type not in ("SOA", "NS")} == {
            Record(*record, 3600) for record in RECORDS
        }
        (soa,) = (row for row in content.rows[Record] if row.type == "SOA")
        assert (soa.name, soa.value.split()[2].isdigit()) == ("@", True)
    else:
        (lease,) = (row for row in content.rows[Lease] if row.ip == "10.0.0.50")
        assert (lease.mac, lease.hostname, lease.expires_at.tzinfo is None) == ("02005e000001", "pc1", False)
        assert content.rows[Reservation] == [Reservation("10.0.0.60", "02005e000002", "printer", "")]
        assert content.rows[Exclusion] == [Exclusion("10.0.0.20", "10.0.0.29")]


def test_a_missing_target_is_declined_unless_the_source_owns_up_to_hiding_errors(served):
    with closing(connect(served.endpoint)) as source, within(60):
        try:
            content = source.read(served.absent_target)
        except Declined:
            return
        assert source.hides_errors
        assert not any(content.rows.values())


def test_a_change_among_its_abilities_shows_in_the_next_read_and_a_missing_one_is_explained(served):
    row = served.addition
    with closing(connect(served.endpoint)) as source, within(60):
        if Change(None, row).action not in source.abilities.actions:
            assert source.abilities.limit
            return
        before = read(served)
        source.apply(served.target, Change(None, row))
        assert set(read(served).rows[type(row)]) >= {row}
        assert before.marker is None or source.marker(served.target) != before.marker
        source.apply(served.target, Change(row, None))
        assert row not in read(served).rows[type(row)]


def test_wrong_credentials_fail_and_are_not_repeated(served):
    with pytest.raises(SourceFailure, match="key_refused|wrong_secret|login_refused") as raised:  # noqa: RUF043
        read(served, key=served.wrong_key)
    assert served.wrong_key.partition(":")[2] not in raised.value.message.text("en")


def test_a_reply_that_trickles_ends_at_the_deadline(served):
    done = threading.Event()

    def trickle(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX: ")
            while not done.wait(0.02):
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        with pytest.raises(TimedOut):
            read(served, 0.3, url=at_port(served, listener.getsockname()[1]))
        done.set()


def test_a_reply_past_the_size_cap_is_refused(served, monkeypatch):
    monkeypatch.setitem(vars(config()), "max_reply_bytes", 200)
    with pytest.raises(SourceFailure, match="reply_too_large"):
        read(served)


def test_a_closed_port_is_unreachable(served, closed_port):
    with pytest.raises(SourceFailure, match="unreachable"):
        read(served, url=at_port(served, closed_port))


def test_a_name_that_resolves_to_a_forbidden_address_is_not_even_connected_to(served, monkeypatch):
    # Loopback stands in for a link-local address, which no test may aim at.
    monkeypatch.setattr(tcp, "is_forbidden_address", lambda address: address == "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(SourceFailure, match=r"invalid_agent_url\.address"):
            read(served, url=at_port(served, listener.getsockname()[1], "localhost"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
