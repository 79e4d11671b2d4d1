"""Refreshes, edits and collections go on while things break. `--faults 200` makes the run long."""

import time
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random

import psycopg2
import pytest

from scripts.fleet import Fleet
from scripts.launcher.stack import Stack
from tests.conftest import ENVIRONMENT
from tests.faults import troubles, workload
from tests.support.api import PASSWORD, Api
from tests.support.waiting import eventually

LIMITS = {"dns0": 3, "dns1": 3, "dns2": 1, "dhcp0": 5, "dhcp1": 5}

# Units are dropped soon after their task, so a witness notes each that a lane ends without having it.
WITNESS = """
CREATE TABLE usurped (unit_id bigint);
CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN INSERT INTO usurped VALUES (OLD.id); RETURN NULL; END';
CREATE TRIGGER witness AFTER UPDATE OF status ON units FOR EACH ROW
WHEN (OLD.status IN ('completed', 'failed') OR (OLD.status = 'queued' AND NEW.status = 'completed'))
EXECUTE FUNCTION witness()"""

UNFINISHED = """
SELECT 'task', type FROM tasks WHERE status IN ('queued', 'running')
UNION ALL SELECT 'edit', status FROM edits WHERE status IN ('queued', 'running', 'unknown')
UNION ALL SELECT 'host run', status FROM host_runs WHERE status = 'running'
UNION ALL SELECT 'delayed refresh', '' FROM delayed_refreshes
UNION ALL SELECT 'lane', '' FROM lanes UNION ALL SELECT 'hold', '' FROM holds"""


class Run:
    def __init__(self, stack, api, fleet, seed):
        self.stack, self.api, self.fleet, self.random = stack, api, fleet, Random(seed)
        workload.build(fleet)
        self.sql(WITNESS)
        # Health checks are no lanes, and would be counted against the limits.
        api.put("/api/settings/base", {"operationRefreshDelaySeconds": 1, "agentHealthCheckIntervalMinutes": 60})
        self.work = workload.Workload(api, fleet, seed)

    def sql(self, statement):
        with closing(psycopg2.connect(self.stack["postgres"].url)) as connection, connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def suffer(self, trouble):
        trouble(self.stack, self.fleet, self.random)
        time.sleep(self.random.uniform(0.2, 1.5))

    def assert_nothing_is_stuck(self):
        for agent in self.fleet.agents.values():
            agent.heal()
        try:
            eventually(lambda: not self.sql(UNFINISHED), seconds=180)
        finally:
            assert self.sql(UNFINISHED) == []

    def assert_no_edit_was_lost_or_repeated(self):
        edits = self.sql(
            """SELECT e.id, v.name, coalesce(new, old) ->> 'name', new, e.status, effect, (
                SELECT count(*) FROM audit WHERE detail ->> 'editId' = e.id::text AND result <> 'unknown')
            FROM edits e JOIN edit_steps s ON s.edit_id = e.id AND NOT side_effect JOIN servers v ON v.id = server_id
            ORDER BY e.id"""
        )
        expected, applied = {}, set()
        for edit_id, server, name, new, status, effect, audit_entries in edits:
            assert audit_entries == 1, edit_id
            if status == "applied" or effect == "lost":
                expected[server, name] = new and effect != "lost" and (new.get("value") or new["description"])
                applied.add(edit_id)
        assert self.work.confirmed <= applied
        assert self._edited_rows() == {row: value for row, value in expected.items() if value}

        asked = Counter((server, name) for _, server, name, *_ in edits)
        for (server, name), calls in self._writes().items():
            # Putting back what a failed update lost, or making an update out of two calls, adds one creation.
            assert calls.pop("create", 0) <= 2 * asked[server, name] - 1, (server, name)
            assert sum(calls.values()) <= asked[server, name] - 1, (server, name, calls)
        return Counter(status for *_, status, _, _ in edits)

    def assert_no_batch_was_mixed(self):
        for first, *later in self.work.batches.values():
            assert all(rows == first for rows in later)
            rounds = defaultdict(list)
            for row in first:
                rounds[row["cloud_name"]].append(row.get("hostname") or row["process_name"])
            assert all(names == names[:1] * workload.HOSTS * 3 for names in rounds.values()), rounds

    def _edited_rows(self):
        rows = {}
        for server, held in self.fleet.truth().items():
            if workload.EDITED_ZONE in held:
                rows |= {(server, name): value for name, kind, value, _ in held[workload.EDITED_ZONE] if kind == "A"}
            else:
                rows |= {(server, each.name): each.description for each in held[workload.EDITED_SCOPE].reservations}
        return rows

    def _writes(self):
        """Calls by row, and by their first word."""
        writes = defaultdict(Counter)
        for agent in self.fleet.agents.values():
            for call in agent.calls:
                if (call.route or "").endswith(("_record", "_reservation")):
                    writes[agent.name, workload.row_named_in(call)][call.route.partition("_")[0]] += 1
        return writes


@contextmanager
def running(home, seed, **env):
    env = ENVIRONMENT | {"NETLEDGER_LEASE_SECONDS": str(troubles.LEASE_SECONDS)} | env
    with Fleet() as fleet, Stack(home, env=env, quick_workers=2) as stack, Api(stack.url) as api:
        yield Run(stack, api.sign_in("admin", PASSWORD), fleet, seed)


def test_nothing_is_stuck_lost_repeated_or_mixed_after_many_faults(tmp_path, pytestconfig):
    with running(tmp_path, pytestconfig.getoption("--fault-seed")) as run:
        count = pytestconfig.getoption("--faults")
        with run.work.going_on():
            for trouble in run.random.sample((troubles.TROUBLES * count)[:count], count):
                run.suffer(trouble)
        run.assert_nothing_is_stuck()
        assert run.work.errors == []
        assert run.sql("SELECT * FROM usurped") == []
        edits = run.assert_no_edit_was_lost_or_repeated()
        run.assert_no_batch_was_mixed()
        assert {
            name: agent.peak_in_flight
            for name, agent in run.fleet.agents.items()
            if agent.peak_in_flight > LIMITS[name]
        } == {}
        assert run.api.refresh()["status"] == "completed"
        run.api.assert_equals(run.fleet)

        tasks = dict(run.sql("SELECT work, count(*) FROM tasks GROUP BY 1"))
        print(f"{count} faults. Tasks: {tasks}. Edits: {dict(edits)}. Batches seen: {len(run.work.batches)}.")
        assert edits["applied"]
        assert any(rows for shown in run.work.batches.values() for rows in shown)


def test_the_run_fails_without_the_fence(tmp_path):
    with running(tmp_path, 1, PYTHONPATH=str(Path(__file__).with_name("unfenced"))) as run, run.work.going_on():
        for _ in range(40):
            run.suffer(troubles.freeze_workers)
            if run.sql("SELECT * FROM usurped"):
                return
    pytest.fail("No unit was ended by a lane that had lost it")
