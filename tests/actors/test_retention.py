"""Forgetting old tasks, audit entries and notifications."""

from dataclasses import replace

import pytest

from actors import retention
from core.config import config
from db.models.audit import AuditEntry
from db.retention import delete_in_batches
from scripts.fleet import Fault


def age(database, days):
    for table, column in (("tasks", "created_at"), ("audit", "ts"), ("notifications", "created_at")):
        database.rows(f"UPDATE {table} SET {column} = now() - interval '{days} days'")


def counts(database):
    return [database.count(table) for table in ("tasks", "jobs", "audit", "notifications")]


def test_old_logs_go_but_running_work_and_a_present_outage_stay(api, fleet, database):
    down, recovered, busy = (fleet.add_dns(name) for name in ("down", "recovered", "busy"))
    for agent in (down, recovered):
        agent.fail(Fault.ERROR, times=1)
        path = f"/api/servers/{api.register(agent)['id']}"
        api.run(f"{path}/sync")
    api.post(f"{path}/ping")
    gate = busy.hold()
    running = api.post(f"/api/servers/{api.register(busy)['id']}/sync")

    age(database, 29)
    retention.delete_old_logs()
    assert counts(database) == [3, 3, 7, 2]
    age(database, 31)
    retention.delete_old_logs()
    assert counts(database) == [1, 1, 0, 1]
    assert api.items("/api/notifications")[0]["metadata"]["server"] == "down"
    gate.release()
    assert api.wait_for(running)["status"] == "completed"


@pytest.mark.parametrize("days", [0, -1])
def test_no_days_keep_everything(api, database, monkeypatch, days):
    api.refresh()
    age(database, 20)
    monkeypatch.setattr(retention, "config", lambda: replace(config(), log_retention_days=days))
    retention.delete_old_logs()
    assert counts(database) == [1, 0, 1, 0]


def test_batches_are_bounded_commit_one_by_one_and_can_be_stopped(database):
    database.rows(
        """INSERT INTO audit (ts, "user", module, action, target, result, detail)
        SELECT now(), '', '', '', mod(n, 2), '', '{}' FROM generate_series(1, 50) n"""
    )
    seen = []

    def stop():
        seen.append(database.count("audit"))
        return len(seen) == 2

    odd = AuditEntry.target == "1"
    assert [delete_in_batches(AuditEntry.__table__, odd, rows=10, stop=stop) for _ in range(2)] == [10, 15]
    assert seen == [50, 40, 40, 30]
    assert database.rows("SELECT target, count(*) FROM audit GROUP BY 1") == [("0", 25)]
