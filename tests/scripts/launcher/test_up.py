import os
import re
import signal
import socket
import subprocess
import sys

import pytest

from scripts.client import Client
from scripts.launcher.postgres import Postgres
from scripts.launcher.valkey import Valkey
from tests.support.processes import alive
from tests.support.waiting import eventually


def test_a_first_start_shows_the_password_once_and_ctrl_c_leaves_nothing(netledger, home):
    first = netledger("up").wait_for("not shown again")
    url, password = re.search(r"running at (\S+).*password (\S+)", first.output, re.DOTALL).groups()
    with Client(url) as client:
        assert client.sign_in("admin", password).refresh()["status"] == "completed"
    assert f"already running from {home}, at {url}" in netledger("up").refusal()

    family, key = first.family(), (home / "secret-key").read_text()
    assert first.end(signal.SIGINT) == 0
    assert alive(family) == []
    assert first.output.splitlines()[4:] == ["Netledger has stopped."]

    second = netledger("up").wait_for("Sign in with your account")
    assert "password" not in second.output.replace(str(home), "")
    assert (home / "secret-key").read_text() == key
    family = second.family()
    assert second.end(signal.SIGTERM) == 0
    assert alive(family) == []


def test_sigkill_leaves_nothing_and_the_next_start_works(netledger):
    command = netledger("up").wait_for("Sign in")
    family = command.family()
    assert "postgres" in {process.name() for process in family}
    command.end(signal.SIGKILL)
    eventually(lambda: not alive(family))
    netledger("up").wait_for("Sign in")


def test_ctrl_c_during_the_start_leaves_nothing(netledger, home):
    command = netledger("up")
    eventually(lambda: (home / "logs" / "scheduler-1.log").exists())
    family = command.family()
    assert command.end(signal.SIGINT) == 0
    eventually(lambda: not alive(family))
    assert "Sign in as admin with the password" in command.output


def test_servers_and_a_password_from_the_env_file_are_used(netledger, home, tmp_path):
    with Postgres(tmp_path / "own", tcp=True) as postgres, Valkey(tmp_path / "own", tcp=True) as valkey:
        lines = [f"DATABASE_URL={postgres.tcp_url}", f"export REDIS_URL = '{valkey.tcp_url}'", "SERVER_PORT=overruled"]
        (tmp_path / ".env").write_text("\r\n".join([*lines, "NETLEDGER_ADMIN_PASSWORD=pa${ss}word"]), "utf-8-sig")
        command = netledger("up").wait_for("Sign in with your account")
        with Client(f"http://127.0.0.1:{os.environ['SERVER_PORT']}") as client:
            assert client.sign_in("admin", "pa${ss}word").token
        command.end()
    assert not (home / "postgres").exists()


def test_an_invalid_variable_is_named(netledger):
    assert "SERVER_PORT is not valid. It accepts a whole number" in netledger("up", SERVER_PORT="http").refusal()


def test_a_busy_port_is_named(netledger):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        assert f"port {port}: Address already in use" in netledger("up", SERVER_PORT=port).refusal()


def test_a_home_that_cannot_be_made_is_named(netledger, tmp_path):
    (tmp_path / "file").touch()
    assert f"{tmp_path}/file/home" in netledger("up", NETLEDGER_HOME=f"{tmp_path}/file/home").refusal()


@pytest.mark.parametrize(("variable", "scheme"), [("DATABASE_URL", "postgresql"), ("REDIS_URL", "redis")])
@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz"])
def test_an_unreachable_server_is_named_without_its_password(netledger, closed_port, variable, scheme, password):
    line = netledger("up", **{variable: f"{scheme}://me:{password}@127.0.0.1:{closed_port}/0"}).refusal()
    assert variable in line
    assert "hunter2" not in line


def test_a_password_with_a_bare_separator_is_refused_and_not_shown(netledger, closed_port):
    # Read as a URL, the start of this login is the host and the port.
    url = f"redis://127.0.0.1:{closed_port}/hunter2@127.0.0.1:{closed_port}/0"
    line = netledger("up", REDIS_URL=url).refusal()
    assert "percent-encode" in line
    assert "hunter2" not in line


def test_help_loads_no_heavy_library():
    script = "import sys, scripts.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "scripts.commands.up" in loaded
    assert {"flask", "sqlalchemy", "requests", "redis", "rattler", "marshmallow"}.isdisjoint(loaded)
