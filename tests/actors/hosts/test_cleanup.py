import os
import subprocess
import sys
from pathlib import Path

import pytest

from actors.hosts import cleanup
from scripts.fleet import round_of
from tests.support.hosts import counts, process
from tests.support.waiting import eventually


@pytest.fixture
def region(hosts):
    return hosts.add("east", *round_of("192.0.2.10", "web", [process(1)]))


@pytest.fixture
def allow_deletes(database):
    """Rows cannot be deleted until this is called."""
    database.rows(
        """CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused''; END';
        CREATE TRIGGER refuse BEFORE DELETE ON snapshot_rows EXECUTE FUNCTION refuse()"""
    )

    def allow():
        database.rows("DROP FUNCTION IF EXISTS refuse CASCADE")

    yield allow
    allow()


def cleanup_statuses(hosts):
    return [run["regions"][0]["cleanup_status"] for run in hosts.api.items("/api/hosts/runs", run_type="collect")]


def test_only_the_newest_complete_batch_keeps_its_rows(hosts, region, database):
    first = hosts.collect()
    hosts.collect()
    hosts.sync()
    eventually(lambda: cleanup_statuses(hosts) == ["retained", "summary_only"])
    assert counts(hosts.finished(first), "raw_total", "raw_retained", "add") == (2, 2, 1)

    hosts.add("slow").hold()
    hosts.start()
    eventually(lambda: database.count("snapshot_rows") == 4)

    assert cleanup.clean_up() == (0, 0, 0)
    assert cleanup_statuses(hosts) == ["retained", "retained", "summary_only"]


def test_a_failed_clean_up_spares_the_run_and_is_retried(hosts, region, database, stack, allow_deletes, tmp_path):
    def reconcile():
        command = [Path(sys.executable).with_name("netledger"), "hosts", "reconcile"]
        done = subprocess.run(command, env=os.environ | stack.variables, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout

    hosts.collect()
    run = hosts.collect()
    eventually(lambda: cleanup_statuses(hosts) == ["retained", "failed"])
    assert (hosts.display()["run"]["id"], run["status"], database.count("snapshot_rows")) == (run["id"], "success", 4)
    assert hosts.display()["task"]["health"]["reason_code"] == "SNAPSHOT_CLEANUP_FAILED"

    workers = [process for name, process in stack.processes.items() if name.startswith(("bulk", "quick"))]
    for worker in workers:
        worker.kill()
    assert reconcile() == (1, "cleaned=0 failed=1 pending=0\n")
    allow_deletes()
    assert reconcile() == (0, "cleaned=1 failed=0 pending=0\n")

    assert (cleanup_statuses(hosts), database.count("snapshot_rows")) == (["retained", "summary_only"], 2)
    assert hosts.display()["task"]["health"]["reason_code"] == ""


def test_the_workers_retry_by_themselves(hosts, region, allow_deletes):
    hosts.collect()
    hosts.collect()
    eventually(lambda: cleanup_statuses(hosts) == ["retained", "failed"])

    allow_deletes()

    eventually(lambda: cleanup_statuses(hosts) == ["retained", "summary_only"])


def test_a_pass_is_bounded(hosts, region, allow_deletes, monkeypatch):
    for _ in range(3):
        hosts.collect()
    eventually(lambda: cleanup_statuses(hosts) == ["retained", "failed", "failed"])
    monkeypatch.setattr(cleanup, "SNAPSHOTS_AT_ONCE", 1)

    assert eventually(lambda: cleanup.clean_up().failed) == 1


def test_old_runs_go_but_never_the_newest(hosts, database):
    newest = [hosts.collect(), hosts.sync(), hosts.collect()][1:]
    database.rows("UPDATE host_runs SET started_at = started_at - interval '31 days'")

    cleanup.clean_up()

    eventually(lambda: [run["id"] for run in hosts.api.items("/api/hosts/runs")] == [run["id"] for run in newest[::-1]])
