import subprocess
from datetime import datetime, timedelta

from prometheus_client.parser import text_string_to_metric_families

from actors import presence
from actors.broker import backlog, broker, send
from core.times import now
from db.heartbeats import WEB, Member
from db.runtime.client import client
from tests.support.api import Api
from tests.support.programs import installed
from tests.support.waiting import eventually


def scrape(api):
    families = text_string_to_metric_families(api.send("GET", "/metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_the_status_shows_what_is_running_and_what_is_due(api, database, dns):
    server = api.synced(dns, refreshIntervalMinutes=720)
    gate = dns.hold(route="records")
    task = api.post(f"/api/servers/{server['id']}/sync")
    assert gate.arrived.wait(60)
    status = eventually(lambda: (found := api.get("/api/status"))["status"] == "ok" and found)
    gate.release()
    assert [(unit["taskId"], unit["server"], unit["target"]) for unit in status["runningUnits"]] == [
        (task["id"], "dc1", "corp.test")
    ]
    assert (status["queues"][0]["name"], status["queues"][0]["runningUnits"]) == ("bulk", 1)

    off, _, own = status["schedules"]
    assert (off["intervalMinutes"], off["nextRunAt"], own["title"]) == (0, None, "Sync of dc1")
    due = datetime.fromisoformat(own["nextRunAt"])
    # Midnight or noon in Shanghai.
    assert (due.hour % 12, due.minute, timedelta(minutes=-1) < due - now() <= timedelta(hours=12)) == (4, 0, True)


def test_a_queues_age_is_that_of_its_first_message(database):
    try:
        send("nothing", "unserved")
        between = now().timestamp()
        send("nothing", "unserved")
        count, sent_at = backlog("unserved")
        assert (count, between - 60 < sent_at <= between) == (2, True)
    finally:
        client().delete(*client().keys(f"{broker().namespace}:unserved*"))


def test_an_alarm_needs_several_beats_in_a_row_that_miss_the_same_process(database, monkeypatch):
    raised = []
    monkeypatch.setattr(presence.heartbeats, "alive", list)
    monkeypatch.setattr(presence.heartbeats, "beat", id)
    # The stack's own processes would clear it at once.
    monkeypatch.setattr(presence.notifications, "notify", lambda _, source, *__, **___: raised.append(source))
    watcher = presence.Presence(Member(WEB))
    for _ in range(presence.PATIENCE_BEATS):
        watcher.beat()
    assert raised == []
    watcher.beat()
    assert raised == ["scheduler", "worker:bulk", "worker:quick"]


def test_metrics_need_a_token_and_give_each_servers_stalest_snapshot(api, database, dns, dhcp):
    assert Api(api.url).refusal("GET", "/metrics") == (401, "unauthorized")
    dns.put_zone("other.test")
    api.synced(dns, name='dc "1"\\'), api.register(dhcp)
    database.rows("UPDATE targets SET read_at = now() - interval '2 hours' WHERE key = 'other.test'")
    prometheus = Api(api.url, api.post("/api/auth/tokens", {"name": "Prometheus"})["token"])
    figures = scrape(prometheus)
    assert 7200 <= figures["netledger_snapshot_age_seconds", "DNS", 'dc "1"\\'] < 7800
    assert figures["netledger_snapshot_age_seconds", "DHCP", "dhcp1"] < 600
    assert (figures["netledger_targets", "DNS", 'dc "1"\\'], figures["netledger_redis_up",]) == (2, 1)
    text = prometheus.send("GET", "/metrics").content
    subprocess.run([installed("promtool"), "check", "metrics"], input=text, check=True)
