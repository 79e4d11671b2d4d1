"""`netledger find` and `netledger refresh`, against a running Netledger."""

import json
import socket

import pytest
from click.testing import CliRunner

from scripts.cli import main
from scripts.fleet import Fault
from tests.support.api import PASSWORD
from tests.support.history import Past, lease, stamp


@pytest.fixture
def netledger(api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **env):
        login = {"NETLEDGER_URL": api.url, "NETLEDGER_TOKEN": api.token}
        return CliRunner().invoke(main, arguments, env=login | env, catch_exceptions=False)

    return run


def test_find_prints_the_answer_and_its_exit_code_says_how_sure_it_is(netledger):
    dhcp = Past("dhcp1")
    for at, row in ((1, lease("0a")), (3, lease("0a")), (5, lease("0b", hostname="[red]evil\x1b[2J\nforged"))):
        dhcp.read(at, row)
    results = [netledger("find", "10.0.0.50", "--at", stamp(at)) for at in (2, 4, 6)]
    assert [result.exit_code for result in results] == [0, 4, 5]
    assert "Held by pc-0a (02:00:5e:00:00:0a)\n" in results[0].stdout
    assert r"Held by [red]evil\x1b[2J\nforged (02:00:5e:00:00:0b), after the change" in results[1].stdout

    assert "10.0.0.50" in netledger("find", "0200.5e00.000b").stdout
    assert json.loads(netledger("find", "10.0.0.50", "--json").stdout)["networks"][0]["holders"][0]["mac"][-2:] == "0b"
    assert [netledger("find", text).exit_code for text in ("pc-0a", "10.0.0.51")] == [1, 1]
    ambiguous = netledger("find", "10.0.0.50", "--at", "01/02/2026 10:00")
    assert (ambiguous.exit_code, "2026-02-01" in ambiguous.stderr) == (2, True)


def test_a_command_signs_in_by_password_or_says_why_it_cannot_ask(netledger, database):
    assert netledger("find", "x", "--user", "admin", NETLEDGER_PASSWORD=PASSWORD).exit_code == 1
    assert database.count("logins") == 1
    assert netledger("find", "x", NETLEDGER_TOKEN="wrong").exit_code == 3
    assert "NETLEDGER_TOKEN" in netledger("find", "x", NETLEDGER_TOKEN="", NETLEDGER_ADMIN_PASSWORD=PASSWORD).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = netledger("find", "x", "--url", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (result.exit_code, "No answer" in result.stderr) == (3, True)


def test_refresh_starts_one_or_waits_for_it_and_names_what_failed(netledger, api, fleet):
    dns = fleet.add_dns("dc1")
    dns.put_zone("corp.test")
    api.register(dns)
    gate = dns.hold()
    assert [netledger("refresh").exit_code for _ in range(2)] == [0, 4]
    gate.release()
    done = netledger("refresh", "--wait")
    assert (done.exit_code, "1/1 synced" in done.stdout, "1/1" in done.stderr) == (0, True, True)

    dns.fail(Fault.CUT_JSON, target="corp.test")
    failed = netledger("refresh", "--wait", "--only", "DNS")
    assert (failed.exit_code, "dc1 corp.test: " in failed.stderr) == (1, True)
