"""Backups of the test run's own Netledger, whose database is an external one to these commands."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import wait
from contextlib import closing
from zipfile import ZipFile

import psycopg2
import pytest

from db import installation
from scripts.launcher.postgres import Postgres
from scripts.launcher.stack import Stack
from tests.support.api import Api
from tests.support.edits import in_background, writes
from tests.support.waiting import eventually

SNAPSHOT = ("targets", "records", "leases", "records_history", "users")


@pytest.fixture
def run(netledger):
    def succeed(*arguments, **variables):
        command = netledger(*map(str, arguments), **variables)
        assert command.process.wait(120) == 0, command.output
        return command.output

    return succeed


@pytest.fixture
def source(stack):
    return {name: stack.variables[name] for name in ("DATABASE_URL", "REDIS_URL", "NETLEDGER_SECRET_KEY")}


def query(url, statement):
    with closing(psycopg2.connect(url)) as connection, connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def contents(url):
    return {table: query(url, f"SELECT t::text FROM {table} t ORDER BY 1") for table in SNAPSHOT}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_running_netledger_moves_to_a_new_home_with_its_credentials_and_repeats_no_edit(
    api, database, stack, fleet, dns, dhcp, run, netledger, home, tmp_path
):
    dhcp.put_scope("10.0.1.0/24", name="tab\there \\N 办公室")
    server = api.synced(dns)
    api.synced(dhcp)
    before = contents(stack["postgres"].url)
    # The backup catches one edit running, and one waiting behind it.
    database.configure(agent_operation_timeout_seconds=600)
    gate = dns.hold(route="records")
    record = {"zoneId": api.zone("corp.test")["id"], "type": "A", "value": "10.0.0.9"}
    edits = [
        in_background(api, "POST", "/api/dns/records", record | {"name": name}, timeout=600) for name in ("one", "two")
    ]
    eventually(lambda: gate.arrived.is_set() and database.count("edits") == 2)
    assert "It holds the secret key" in run("backup", "moved.zip", NETLEDGER_HOME=str(stack.home))
    gate.release()
    wait(edits)
    assert mode(tmp_path / "moved.zip") == 0o600

    run("restore", "moved.zip")
    assert (mode(home / "secret-key"), mode(home)) == (0o600, 0o700)
    dns.put_zone("corp.test")
    dns.calls.clear()
    with Stack(home, bulk_workers=1, schedulers=0) as moved, Api(moved.url, api.token) as restored:
        assert contents(moved["postgres"].url) == before
        assert "is using this database" in netledger("restore", "moved.zip", "--replace").refusal()
        dns.put_zone("new.test")
        assert restored.run(f"/api/servers/{server['id']}/sync", acceptEmpty=1)["status"] == "completed"
        assert restored.zone("new.test")
        assert query(moved["postgres"].url, "SELECT status FROM edits") == [("refused",)] * 2
        assert writes(dns) == []


def test_a_restore_overwrites_nothing_by_accident(api, stack, source, dns, run, netledger, home, tmp_path):
    api.synced(dns)
    assert "The secret key is not in it" in run("backup", **source)
    (file,) = tmp_path.glob("netledger-*.zip")
    assert source["NETLEDGER_SECRET_KEY"].encode() not in b"".join(map(ZipFile(file).read, ZipFile(file).namelist()))
    assert "exists already" in netledger("backup", str(file), **source).refusal()
    assert "is no folder" in netledger("backup", "unmounted/", **source).refusal()
    (tmp_path / "cut.zip").write_bytes(file.read_bytes()[:-100])
    with ZipFile(file) as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, b"no row\n" if name == "tables/records.tsv" else good.read(name))

    with Postgres(tmp_path / "other") as other:
        target = source | {"DATABASE_URL": other.url}
        run("migrate", **target)
        query(other.url, "CREATE TABLE reports AS SELECT 1")
        untouched = contents(other.url)
        for arguments, variables, cause in [
            ([file], {}, "Add --replace"),
            (["cut.zip", "--replace"], {}, "is damaged"),
            (["bad.zip", "--replace"], {}, "PostgreSQL failed"),
            ([file, "--replace"], {"NETLEDGER_SECRET_KEY": "some other secret key"}, "the key that the backup"),
        ]:
            command = netledger("restore", *map(str, arguments), **target | variables)
            assert (command.process.wait(120), cause in command.output) == (1, True), command.output
        assert contents(other.url) == untouched

        run("restore", file, "--replace", **target)
        assert contents(other.url) == contents(stack["postgres"].url)
        run("restore", min((home / "backups").iterdir()), "--replace", **target)
        assert (contents(other.url), query(other.url, "TABLE reports")) == (untouched, [(1,)])


def test_a_later_release_backs_up_before_it_migrates_and_can_be_undone(stack, run, netledger, home, tmp_path):
    head = installation.revisions()[-1]
    later = shutil.copytree(installation.MIGRATIONS, tmp_path / "later")
    (later / "versions" / "9000_later.py").write_text(
        f'from alembic import op\nrevision, down_revision = "9000", "{head}"\n'
        'def upgrade(): op.execute("ALTER TABLE users ADD later int")\ndef downgrade(): pass\n'
    )

    def run_later(*arguments, **variables):
        program = f"""from db import installation; from scripts.cli import main
installation.MIGRATIONS = type(installation.MIGRATIONS)({str(later)!r}); main()"""
        options = {"cwd": tmp_path, "env": os.environ | variables, "capture_output": True, "text": True, "timeout": 120}
        result = subprocess.run([sys.executable, "-c", program, *arguments], **options)
        return result.stdout + result.stderr

    run("migrate")
    with Postgres(home) as postgres:
        shared = {"DATABASE_URL": postgres.url, "REDIS_URL": stack["valkey"].url}
        assert "is older than this Netledger" in run_later("worker", **shared)
    assert "ready, at schema 9000" in run_later("migrate")
    kept = home / "backups" / f"before-migrating-from-{head}.zip"
    assert (list(kept.parent.iterdir()), mode(kept)) == ([kept], 0o600)
    assert "(9000) is newer" in netledger("migrate").refusal()
    assert "Restored" in run_later("restore", kept, "--replace")
    assert "(9000) is newer" in netledger("migrate").refusal()
    run("restore", kept, "--replace")
    run("migrate")
