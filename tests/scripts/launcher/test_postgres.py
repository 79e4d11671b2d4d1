import os
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import psycopg2
import pytest

from scripts.launcher.errors import LaunchError
from scripts.launcher.postgres import MAJOR, Postgres
from scripts.launcher.programs import cache_folder, programs
from scripts.launcher.valkey import Valkey
from tests.support.processes import alive
from tests.support.waiting import eventually

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
NOBODY = 65534


def run(url, sql):
    with closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone() if cursor.description else None


def test_committed_rows_outlast_a_kill_a_restart_and_a_later_start(home):
    with Postgres(home) as server:
        run(server.url, "CREATE TABLE kept AS SELECT 7 AS number")
        family = [psutil.Process(pid) for pid in server.pids]
        server.kill()
        eventually(lambda: not alive(family))
        server.start()
        server.restart()
        assert run(server.url, "SELECT number FROM kept") == (7,)
    assert not server.scratch.exists()
    with Postgres(home) as server:
        assert run(server.url, "SELECT number FROM kept") == (7,)


def test_the_database_is_durable_private_and_knows_letter_case_beyond_ascii(home):
    with Postgres(home) as server:
        assert run(server.url, "SELECT lower('ÄΩЖ'), 'BÜRO' ILIKE 'büro'") == ("äωж", True)
        assert run(server.url, "CREATE EXTENSION pg_trgm; SELECT show_trgm('打印机') <> '{}'") == (True,)
        assert run(server.url, "SHOW fsync") == ("on",)
        assert run(server.url, "SHOW listen_addresses") == ("",)
        assert psutil.Process(server.pids[0]).uids().effective != 0
        for folder in (server.scratch, server.data, home.parent.parent):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_tcp_needs_the_password(home):
    with Postgres(home, tcp=True) as server:
        assert run(server.tcp_url, "SELECT host(inet_server_addr())") == ("127.0.0.1",)
        with pytest.raises(psycopg2.OperationalError, match="password authentication failed"):
            psycopg2.connect(server.tcp_url, password="wrong")


def test_a_half_made_database_is_made_again(home):
    (home / "postgres.new" / "base").mkdir(parents=True)
    with Postgres(home) as server:
        assert run(server.url, "SELECT current_database()") == ("netledger",)


def test_it_starts_after_a_crash_although_another_program_has_its_old_process_id(home):
    with Postgres(home) as server, Valkey(home) as other:
        server.kill()
        file = server.data / "postmaster.pid"
        file.write_text("\n".join([str(other.pids[0]), *file.read_text().split("\n")[1:]]))
        server.start()
        assert server.ready()


def test_a_server_that_cannot_start_says_why(home):
    server = Postgres(home)
    (server.data / "postgresql.auto.conf").write_text("work_mem = plenty")
    with pytest.raises(LaunchError, match=r"postgres stopped while starting.*postgresql\.auto\.conf"), server:
        pass


@as_root
def test_another_local_user_cannot_connect(home):
    with Postgres(home) as server:
        command = [server.programs / "psql", server.url, "-c", "SELECT 1"]
        assert subprocess.run(command, capture_output=True).returncode == 0
        other = subprocess.run(command, capture_output=True, text=True, env={}, user=NOBODY, group=NOBODY)
    assert "Permission denied" in other.stderr


@as_root
def test_a_cache_that_the_servers_user_cannot_enter_is_named_and_left_closed(home, tmp_path, monkeypatch):
    (tmp_path / f"postgresql-{MAJOR}").symlink_to(programs("postgresql", MAJOR).parent)
    monkeypatch.setenv("NETLEDGER_CACHE", str(tmp_path))
    with pytest.raises(LaunchError, match="Set NETLEDGER_CACHE"):
        Postgres(home)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


@as_root
def test_root_does_not_take_over_another_users_database(home):
    (home / "postgres").mkdir(parents=True)
    os.chown(home / "postgres", NOBODY, NOBODY)
    with pytest.raises(LaunchError, match="Run Netledger as that user"):
        Postgres(home)
    assert (home / "postgres").stat().st_uid == NOBODY


@as_root
def test_an_ordinary_user_can_run_it():
    programs("postgresql", MAJOR)
    # The imports come first, since this Python may be installed where only root can read it.
    script = f"""
import os, pathlib, sys
from scripts.launcher.postgres import Postgres
os.setgroups([]), os.setgid({NOBODY}), os.setuid({NOBODY})
with Postgres(pathlib.Path(sys.argv[1], "my home")) as server:
    print(server.ready(), server.data.stat().st_uid)
"""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, NOBODY, NOBODY)
        env = os.environ | {"NETLEDGER_CACHE": str(cache_folder())}
        result = subprocess.run([sys.executable, "-c", script, Path(folder)], env=env, capture_output=True, text=True)
    assert result.stdout.split() == ["True", str(NOBODY)], result.stderr
