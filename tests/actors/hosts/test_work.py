"""Fences, crashes and lock order: a batch ends complete, and holds nothing that it should not."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import IntegrityError

from actors.engine.advance import advance_task, wake_lanes
from actors.engine.recovery import recover
from actors.hosts.collect import COLLECTION
from actors.hosts.work import end_overdue_runs
from scripts.fleet import round_of
from tests.support.hosts import counts, process, verdicts
from tests.support.waiting import eventually

WEB = "192.0.2.10"
SUCCESS = ("success", "")
TIMED_OUT = ("failed", "RUN_TIMEOUT")
SUPERSEDED = ("blocked", "COLLECT_EXECUTION_SUPERSEDED")


@pytest.fixture
def region(hosts):
    return hosts.add("east", *round_of(WEB, "web", [process(1), process(2)]))


def held(hosts, region):
    """A run whose first call to the region waits at the gate."""
    gate = region.hold(times=1)
    run = hosts.start()
    assert gate.arrived.wait(60)
    return run, gate


def wait_until_blocked(database, statement):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE %(text)s"
    eventually(lambda: database.value(waiting, text=f"%{statement}%"))


def stored(database):
    return tuple(map(database.count, ("snapshot_rows", "hosts", "host_processes")))


def test_the_last_batch_stays_on_display_until_every_region_has_ended(hosts, region, events):
    first = hosts.collect()
    keys = [row["_row_key"] for row in hosts.rows()]
    hosts.add("west", *round_of(WEB, "other"))
    run, gate = held(hosts, region)
    events.until(lambda event: event.data.get("regionName") == "west")

    assert (run["status"], run["finished_at"]) == ("running", None)
    assert hosts.display()["run"]["id"] == first["id"]
    assert [row["_row_key"] for row in hosts.rows()] == keys
    assert hosts.api.refusal("GET", f"/api/hosts/display/rows?run_id={run['id']}") == (400, "stale_run")
    for run_type in ("collect", "sync"):
        assert hosts.api.refusal("POST", f"/api/hosts/{run_type}") == (409, "run_already_active")
    assert hosts.api.get("/api/refresh/tasks")["items"] == []

    gate.release()
    hosts.finished(run)
    assert (hosts.display()["run"]["id"], len(hosts.rows())) == (run["id"], 4)
    assert not {row["_row_key"] for row in hosts.rows()} & set(keys)


def test_the_newest_batch_is_that_of_the_latest_end_and_then_the_greatest_id(hosts, database):
    ids = [hosts.collect()["id"] for _ in range(3)]
    database.rows("UPDATE host_runs SET finished_at = now()")
    assert hosts.display()["run"]["id"] == max(ids)
    database.rows("UPDATE host_runs SET finished_at = now() + '1 s' WHERE id = %(id)s", id=min(ids))
    assert hosts.display()["run"]["id"] == min(ids)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda hosts, region: hosts.api.put(region.path, {"selector": 'job!="x"'}), SUPERSEDED),
        (lambda hosts, region: hosts.api.delete(region.path), SUPERSEDED),
        (lambda hosts, region: hosts.configure(row_limit=5), ("blocked", "CONFIG_CHANGED")),
        (lambda hosts, region: hosts.api.put(region.path, {"name": "new", "sourceUrl": region.url}), SUCCESS),
        (lambda hosts, region: hosts.configure(sync_interval_minutes=9, row_limit=20_000), SUCCESS),
    ],
)
def test_only_a_change_that_matters_fences_a_read(hosts, region, database, change, verdict):
    run, gate = held(hosts, region)
    change(hosts, region)
    gate.release()

    assert verdicts(hosts.finished(run)) == {"east": verdict}
    assert stored(database) == ((3, 1, 2) if verdict == SUCCESS else (0, 0, 0))


def test_an_overdue_run_keeps_what_finished_and_refuses_what_comes_late(hosts, region, database, events):
    hosts.add("west", *round_of(WEB, "other"))
    run, gate = held(hosts, region)
    events.until(lambda event: event.data.get("regionName") == "west")
    database.rows("UPDATE host_runs SET deadline_at = now()")

    run = hosts.finished(run)
    gate.release()
    eventually(lambda: not database.count("lanes"))

    assert (run["status"], verdicts(run)) == ("timeout", {"east": TIMED_OUT, "west": SUCCESS})
    assert (hosts.display()["run"], stored(database)) == (run, (1, 1, 0))
    assert hosts.collect()["status"] == "success"


def test_a_commit_locks_the_parent_before_the_unit_and_then_sees_its_deadline(hosts, region, database, other):
    run, gate = held(hosts, region)
    other.execute("SELECT FROM tasks FOR NO KEY UPDATE")
    gate.release()
    wait_until_blocked(database, "FOR SHARE")

    other.execute("SELECT FROM units FOR UPDATE NOWAIT; UPDATE host_runs SET deadline_at = now(); COMMIT")

    assert (verdicts(hosts.finished(run)), stored(database)) == ({"east": TIMED_OUT}, (0, 0, 0))


def test_a_commit_that_passed_its_fence_stands_against_all_that_wait_for_it(hosts, region, database, other):
    other.execute("LOCK host_periods")
    run = hosts.start()
    wait_until_blocked(database, "UPDATE host_periods")

    hosts.configure(row_limit=1)
    assert hosts.api.refusal("POST", "/api/hosts/collect") == (409, "run_already_active")
    database.rows("UPDATE host_runs SET deadline_at = now()")
    wait_until_blocked(database, "FROM tasks")
    with ThreadPoolExecutor(1) as pool:
        change = pool.submit(hosts.api.put, region.path, {"selector": 'job="x"'})
        wait_until_blocked(database, "FROM regions")
        other.execute("COMMIT")
        change.result()

    assert (verdicts(hosts.finished(run)), stored(database)) == ({"east": SUCCESS}, (3, 1, 2))


def test_a_commit_does_not_wait_for_a_save_of_the_settings(hosts, region, other):
    other.execute("SELECT FROM host_config FOR UPDATE")

    assert hosts.collect()["status"] == "success"


def test_recoveries_at_once_end_a_run_once_and_change_nothing_afterwards(hosts, region, database, app, events):
    run, gate = held(hosts, region)
    database.rows("UPDATE host_runs SET deadline_at = now()")

    def recover_all(_):
        with app.app_context():
            end_overdue_runs()
            recover()
            advance_task(run["id"])
            wake_lanes(None)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(recover_all, range(4)))
        ended = hosts.finished(run)
        list(pool.map(recover_all, range(4)))

    assert (hosts.finished(run), verdicts(ended)) == (ended, {"east": TIMED_OUT})
    gate.release()
    following = hosts.sync()
    told = events.until(lambda event: event.data["taskId"] == following["id"])
    assert [event.data["status"] for event in told if event.type == COLLECTION.name] == ["queued", "running", "timeout"]


def test_a_worker_whose_lease_expired_cannot_store(hosts, region, database, stack):
    run, gate = held(hosts, region)
    database.rows("DELETE FROM lanes")
    run = hosts.finished(run)
    rows = hosts.rows()
    region.forget()
    region.push(round_of(WEB, "late"), at=time.time() - 600)

    gate.release()
    eventually(lambda: f"{region.id} lost its lease" in stack.logs())

    assert run["regions"][0]["child_execution_id"].endswith(".2")
    assert (hosts.display()["run"], hosts.rows(), hosts.by_address()[WEB]["hostname"]) == (run, rows, "web")


@pytest.mark.parametrize(
    ("table", "statement", "superseded"),
    [(None, None, True), ("host_processes", "host_processes", False), ("host_periods", "UPDATE host_periods", False)],
    ids=["after the claim", "amid the rows", "before the status"],
)
def test_a_killed_worker_leaves_no_part_of_its_region(
    hosts, region, database, stack, other, table, statement, superseded
):
    if table:
        other.execute(f"LOCK {table}")
        run = hosts.start()
        wait_until_blocked(database, statement)
    else:
        run, _ = held(hosts, region)
    for name in ("bulk-1", "bulk-2"):
        stack[name].kill()
    other.execute("COMMIT")

    assert (stored(database), hosts.display()["run"]) == ((0, 0, 0), None)
    if superseded:
        hosts.api.put(region.path, {"selector": 'job!="x"'})
    database.rows("UPDATE lanes SET lease_until = now()")
    stack.start()

    run = hosts.finished(run)
    assert verdicts(run) == {"east": SUPERSEDED if superseded else SUCCESS}
    assert (stored(database), counts(run, "add")) == (((0, 0, 0), (0,)) if superseded else ((3, 1, 2), (1,)))


def test_a_region_that_keeps_losing_its_worker_ends_as_failed(hosts, region, database):
    run, _ = held(hosts, region)
    database.rows("UPDATE units SET attempts = 4; DELETE FROM lanes")

    (snapshot,) = hosts.finished(run)["regions"]

    assert (snapshot["status"], "4 times" in snapshot["error_message"]) == ("failed", True)


def test_a_write_that_fails_takes_the_whole_region_back(hosts, region, database):
    database.rows("ALTER TABLE host_periods ADD CONSTRAINT refuse CHECK (false)")
    try:
        run = hosts.collect()
    finally:
        database.rows("ALTER TABLE host_periods DROP CONSTRAINT refuse")

    assert (run["status"], counts(run, "all", "raw_retained"), stored(database)) == ("failed", (0, 0), (0, 0, 0))


@pytest.mark.parametrize(
    "duplicate",
    [
        "UPDATE region_snapshots SET region_id = (SELECT id FROM regions LIMIT 1)",
        "UPDATE snapshot_rows SET ordinal = 0",
        "UPDATE snapshot_rows SET row_key = ''",
    ],
)
def test_the_database_refuses_duplicates(hosts, region, database, duplicate):
    hosts.add("west")
    hosts.collect()

    with pytest.raises(IntegrityError):
        database.rows(duplicate)
