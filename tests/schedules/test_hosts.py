from datetime import timedelta

from core.times import now
from schedules.hosts import start_due_host_run
from scripts.fleet import round_of
from tests.support.hosts import Hosts

DAY = timedelta(days=1)


def test_two_schedules_that_fall_together_each_run_once(api, fleet):
    hosts, since = Hosts(api, fleet), now()

    def tick(days):
        start_due_host_run(since + days * DAY, since)
        return api.items("/api/hosts/runs")

    hosts.configure(auto_sync_enabled=True, sync_interval_minutes=1440, collect_interval_minutes=1440)
    assert tick(1) == []
    gate = hosts.add("east", *round_of("192.0.2.10", "web")).hold()
    assert tick(0) == []

    (collection,) = tick(1)
    assert len(tick(1)) == 1
    gate.release()
    hosts.finished(collection)
    hosts.finished(tick(1)[0])
    assert [run["run_type"] for run in tick(1)] == ["sync", "collect"]

    hosts.configure(auto_collect_enabled=False)
    hosts.finished(tick(2)[0])
    assert [run["run_type"] for run in tick(2)] == ["sync", "sync", "collect"]
