"""What a collect run makes of its sources."""

import time
from datetime import UTC, datetime

import pytest

from scripts.fleet import Fault, round_of
from tests.support.hosts import counts, process, verdicts

WEB, DB = "192.0.2.10", "192.0.2.11"
FAILED = ("failed", "COLLECT_CHILD_FAILED")
PARTIAL = ("partial_success", "COLLECT_CHILD_FAILED")
RAW = ("raw_total", "raw_host", "raw_process", "raw_dropped", "raw_retained", "raw_truncated")


def test_cards_count_hosts_and_raw_counts_count_series(hosts):
    listening = process(1, arg="java -jar orders.jar", exe="/usr/bin/java", cwd="/opt", ports="9090,8080")
    hosts.add(
        "east", *round_of(WEB, "web-01", [listening, *map(process, range(2, 51))], mac_address="02-00-5E-10-00-01")
    )
    assert hosts.display()["run"] is None

    run = hosts.collect()

    assert (run["status"], verdicts(run)) == ("success", {"east": ("success", "")})
    assert counts(run, "all", "add", "update", "delete", "association") == (1, 1, 0, 0, 0)
    assert counts(run, *RAW) == (51, 1, 50, 0, 51, False)
    shown = hosts.display()
    assert (shown["display_source"], shown["display_schema"]) == ("collect", "host_collect_v2")
    assert shown["message"] == shown["summary"] == run["message"]
    assert [shown["detail"][bucket]["count"] for bucket in ("add", "update", "delete", "relation")] == [1, 0, 0, 0]
    host_row, process_row = shown["detail"]["raw_data"]["data"][:2]
    assert (host_row["row_type"], host_row["inst_name"], host_row["pid"]) == ("host", f"{WEB}[east]", "")
    assert process_row.items() >= {"row_type": "process", "pid": "1", "cloud_name": "east", "cwd": "/opt"}.items()
    host = hosts.by_address()[WEB]
    assert host.items() >= {"hostname": "web-01", "mac": "02005e100001", "status": "reporting"}.items()
    assert host.items() >= {"cpu_arch": "x64", "cpu_core": 8, "memory": 15, "disk": 196}.items()
    processes = hosts.processes(WEB)
    assert (len(processes), processes[0]) == (50, listening | {"ports": [8080, 9090]})
    assert counts(hosts.collect(), "all", "add", "update") == (1, 0, 1)


def test_only_the_newest_round_of_each_host_counts(hosts):
    now = time.time()
    region = hosts.add("east", *round_of(WEB, "web", [process(1), process(2)], collection_result_id="a"), at=now - 600)
    region.push(round_of(DB, "db", [process(7)]), at=now - 3000)
    region.push(round_of(DB, "db", [process(8)]), at=now - 2990)
    hosts.collect()
    newer_host, newer_process = round_of(WEB, "web", [process(3)], collection_result_id="b")
    region.push([newer_process], at=now - 320)
    region.push([newer_host], at=now - 300)

    run = hosts.collect()

    assert counts(run, "all", "raw_total") == (2, 4)
    assert [row["pid"] for row in hosts.rows()] == ["", "", "3", "8"]
    assert [each["pid"] for each in hosts.processes(WEB)] == ["3"]
    region.push(round_of(WEB, "web", collection_result_id="c"))
    hosts.collect()
    assert hosts.processes(WEB) == []


@pytest.mark.parametrize(
    "failure",
    [
        {"__name__": "host_info_gauge", "ip_addr": WEB, "collect_status": "failed", "cmdb_collect_error": "denied"},
        {"__name__": "host_info_gauge", "host": WEB, "collect_status": "failed", "collect_error": "denied"},
        {"__name__": "collection_status_gauge", "collection_target": WEB, "status": "error", "error_type": "denied"},
    ],
)
def test_a_newer_failure_replaces_a_success_and_changes_no_fact(hosts, failure):
    region = hosts.add("east", *round_of(WEB, "web", [process(1)]), at=time.time() - 60)
    hosts.collect()
    region.push([failure])

    run = hosts.collect()

    assert (run["status"], counts(run, "all", "host_failed", "raw_total")) == ("failed", (0, 1, 1))
    assert [(row["ip_addr"], row["_status"], row["_error"]) for row in hosts.rows()] == [(WEB, "failed", "denied")]
    assert hosts.by_address()[WEB].items() >= {"status": "failed", "error": "denied", "hostname": "web"}.items()
    assert len(hosts.processes(WEB)) == 1


def test_a_failed_process_without_a_host_is_a_row_and_no_host(hosts):
    _, orphan = round_of(DB, "db", [process(9, collect_status="failed", cmdb_collect_error="permission denied")])
    region = hosts.add("east", *round_of(WEB, "web"), orphan)
    region.push([orphan | {"pid": "8"}], at=time.time() - 30)

    run = hosts.collect()

    assert (verdicts(run)["east"], counts(run, "all", "raw_process")) == (PARTIAL, (1, 1))
    assert hosts.rows()[0].items() >= {"pid": "9", "_status": "failed", "_error": "permission denied"}.items()
    assert list(hosts.by_address()) == [WEB]


def test_a_later_success_hides_neither_a_failed_region_nor_the_newest_time(hosts):
    newest = int(time.time()) - 100
    hosts.add("broken").error = (422, "query processing would load too many samples")
    hosts.add("east", *round_of(WEB, "web"), at=newest)
    hosts.add("west", *round_of(WEB, "other"), at=newest - 1800)
    hosts.api.post("/api/regions", {"name": "sourceless"})

    run = hosts.collect()

    assert run["status"] == "partial_success"
    assert run["error_message"] == "broken:COLLECT_CHILD_FAILED; sourceless:NO_ACCESS_POINT"
    assert "too many samples" in run["regions"][0]["error_message"]
    assert [bool(region["child_execution_id"]) for region in run["regions"]] == [True, True, True, False]
    assert run["message"]["last_time"] == f"{datetime.fromtimestamp(newest, UTC):%Y-%m-%d %H:%M:%S}+0000"
    assert sorted(host["hostname"] for host in hosts.api.items("/api/hosts", q=WEB)) == ["other", "web"]


def test_failed_blocked_and_empty_batches_replace_an_older_success(hosts):
    region = hosts.add("east", *round_of(WEB, "web"))
    hosts.collect()

    def shown_after_a_run():
        run, shown = hosts.collect(), hosts.display()
        assert (shown["run"]["id"], shown["detail"]["raw_data"]["data"]) == (run["id"], [])
        assert counts(run, "raw_total", "last_time") == (0, "")
        return run["status"], run["reason_code"]

    region.forget()
    assert shown_after_a_run() == FAILED
    assert hosts.by_address()[WEB]["status"] == "reporting"
    hosts.api.put(region.path, {"sourceUrl": ""})
    assert shown_after_a_run() == ("failed", "NO_ACCESS_POINT")
    hosts.api.delete(region.path)
    assert shown_after_a_run() == ("blocked", "COLLECT_SUBMISSION_BLOCKED")


def test_an_unknown_metric_is_counted_and_dropped(hosts):
    hosts.add("east", *round_of(WEB, "web", [process(1)]), {"__name__": "up", "ip_addr": DB}).ignores_names = True

    assert counts(hosts.collect(), *RAW) == (3, 1, 1, 1, 2, False)
    assert {row["ip_addr"] for row in hosts.rows()} == {WEB}


def test_quotas_cut_rows_but_no_count_failure_or_process(hosts):
    hosts.configure(row_limit=11)
    for name in ("east", "west"):
        hosts.add(name, *round_of(WEB, "web", map(process, range(3000))), *round_of(DB, "db", collect_status="failed"))
    hosts.api.post("/api/regions", {"name": "sourceless"})

    run = hosts.collect()

    assert [(each["row_quota"], each["message"]["raw_retained"]) for each in run["regions"]] == [(4, 4), (4, 4), (3, 0)]
    assert counts(run, *RAW) == (6004, 4, 6000, 0, 8, True)
    assert [(row["_status"], row["pid"]) for row in hosts.rows()[:3]] == [
        ("failed", ""),
        ("success", ""),
        ("success", "0"),
    ]
    assert hosts.api.get(f"/api/hosts/{hosts.by_address()[WEB]['id']}/processes")["total"] == 3000

    hosts.configure(row_limit=50_000, byte_limit=3000)
    run = hosts.collect()
    assert run["message"]["raw_truncated"]
    assert all(700 < each["byte_size"] <= each["byte_quota"] == 1000 for each in run["regions"][:2])


@pytest.mark.parametrize("envelope", [{"warnings": ["store is down, token=hunter2"]}, {"isPartial": True}])
def test_a_partial_answer_removes_nothing(hosts, envelope):
    region = hosts.add("east", *round_of(WEB, "web", [process(1)]), *round_of(DB, "db"))
    hosts.collect()
    region.forget()
    region.push(round_of(WEB, "web"))
    region.envelope = envelope

    run = hosts.collect()

    assert verdicts(run)["east"] == PARTIAL
    assert "incomplete" in run["regions"][0]["error_message"]
    assert "hunter2" not in str(run)
    assert (len(hosts.processes(WEB)), hosts.by_address()[DB]["status"]) == (1, "reporting")


def test_a_spoiled_answer_fails_its_region_and_stores_nothing(hosts):
    reasons = {
        Fault.CUT_JSON: "cut short",
        Fault.CUT_CONNECTION: "connection broke",
        Fault.HTML: "not that of a Prometheus",
        Fault.BAD_GATEWAY: "HTTP 502",
        Fault.REDIRECT: "redirects",
        Fault.OVERSIZED: "larger than",
        Fault.ENDLESS: "larger than",
        Fault.GZIP_BOMB: "larger than",
    }
    for fault in reasons:
        region = hosts.add(fault.name, *round_of(WEB, "web"))
        region.fail(fault, size=1 << 32 if fault is Fault.OVERSIZED else 20 << 20)

    run = hosts.collect()

    assert set(verdicts(run).values()) == {FAILED}
    for region, reason in zip(run["regions"], reasons.values(), strict=True):
        assert reason in region["error_message"]
    assert (run["status"], hosts.by_address()) == ("failed", {})


def test_a_passing_fault_is_retried(hosts):
    hosts.add("east", *round_of(WEB, "web")).fail(Fault.OFFLINE, times=1)
    hosts.add("west", *round_of(WEB, "web")).fail(Fault.BAD_GATEWAY, times=1)

    assert hosts.collect()["status"] == "success"


def test_no_secret_or_unknown_label_is_stored_logged_or_shown(hosts, database, stack, events):
    secrets = {
        "arg": "x" * 1010 + " --password hunter2hunter2",
        "exe": "/opt/run token=hunter2",
        "cwd": "postgres://app:hunter2@db/orders",
        "name": "PGPASSWORD=hunter2",
        "credential": "hunter2",
    }
    failed = round_of(DB, "db", cmdb_collect_error="Authorization: Bearer hunter2 \x1b[31mrefused\0" + "!" * 600)
    hosts.add("east", *round_of(WEB, "web", [process(1, ports="80") | secrets]), *failed)
    hosts.add("west").error = (400, "bad DSN mysql://root:hunter2@db")

    run = hosts.collect()

    rows = hosts.rows()
    assert (len(rows[0]["_error"]), len(rows[2]["arg"]), rows[2]["cwd"]) == (500, 1024, "postgres://app:***@db/orders")
    tables = ("snapshot_rows", "region_snapshots", "hosts", "host_processes", "host_periods", "units", "jobs")
    stored = [database.rows(f"SELECT t::text FROM {table} t") for table in tables]
    assert "hunt" not in str([run, rows, stored, events.of_task(run), stack.logs()])


def test_odd_labels_stay_text(hosts):
    odd = process(1, name='<b>\t"{"metric":\\', ports="0, 80;99999", arg="数据库 \0 \\N")
    hosts.add(
        "east",
        *round_of("2001:DB8:0::1", "wéb", [odd], cpu_cores="many"),
        *round_of("::ffff:192.0.2.10", "mapped"),
        *round_of("printer", "printer"),
    )

    run = hosts.collect()

    assert (verdicts(run)["east"], counts(run, "add_success", "add_error")) == (PARTIAL, (2, 1))
    assert {address: host["cpu_core"] for address, host in hosts.by_address().items()} == {WEB: 8, "2001:db8::1": 0}
    (stored,) = hosts.processes("2001:db8::1")
    assert (stored["name"], stored["ports"], stored["arg"]) == ('<b> "{"metric":\\', [80], "数据库   \\N")


def test_periods_follow_a_host_that_changes_goes_and_returns(hosts, database):
    began = int(time.time()) - 1000
    region = hosts.add("east")

    def report(second, *series):
        region.forget()
        region.push([*series, *round_of(DB, "db")], at=began + second)
        hosts.collect()

    report(0, *round_of(WEB, "web", [process(1, ports="80")]))
    report(10, *round_of(WEB, "web", [process(2, ports="80"), process(3, "cron")]))
    report(20, *round_of(WEB, "web", [process(2, ports="443")]))
    report(30, *round_of(WEB, "shop", [process(2, ports="443")]))
    report(40)
    assert hosts.by_address()[WEB]["status"] == "missing"
    report(50, *round_of(WEB, "shop"))

    def periods():
        return database.rows(
            """SELECT name, listeners -> 0 -> 'ports', extract(epoch FROM first_observed) - %(began)s,
                extract(epoch FROM last_observed) - %(began)s, ended_at IS NULL
            FROM host_periods WHERE address = %(address)s ORDER BY id""",
            began=began,
            address=WEB,
        )

    ended = [("web", [80], 0, 10, False), ("web", [443], 20, 20, False), ("shop", [443], 30, 30, False)]
    assert periods() == [*ended, ("shop", None, 50, 50, True)]
    hosts.api.delete(f"/api/hosts/{hosts.by_address()[WEB]['id']}")
    assert (periods(), list(hosts.by_address())) == ([*ended, ("shop", None, 50, 50, False)], [DB])
    hosts.api.delete(region.path)
    assert database.rows("SELECT count(*), count(ended_at) FROM host_periods") == [(5, 5)]


def test_renaming_a_region_keeps_its_hosts(hosts):
    region = hosts.add("east", *round_of(WEB, "web"))
    hosts.collect()
    hosts.api.put(region.path, {"name": "orient"})

    assert counts(hosts.collect(), "add", "update") == (0, 1)
