import time

from scripts.fleet import round_of
from tests.support.accounts import signed_in
from tests.support.events import EventStream
from tests.support.hosts import process

WEB, DB = "192.0.2.10", "192.0.2.11"
ROWS = "/api/hosts/display/rows"


def keys(rows):
    return [row["_row_key"] for row in rows]


def test_pages_and_searches_lose_and_repeat_no_row(hosts):
    twins = [process(5, job="a"), process(5, job="b")]
    hosts.add("east", *round_of(WEB, "web", [*map(process, range(10, 31)), *twins, process(4242, "Nginx", arg="zzz")]))
    hosts.add("empty")
    third = hosts.add("third", *round_of(DB, "db", [*map(process, range(12)), process(77, "100%_数据")]))
    hosts.api.put(third.path, {"name": "Zürich"})
    hosts.collect()
    rows = hosts.rows()

    assert len(set(keys(rows))) == len(rows) == 39
    assert rows[1] | {"_row_key": ""} == rows[2] | {"_row_key": ""}
    assert hosts.display()["detail"]["raw_data"] == hosts.page()
    assert hosts.page()["data"] == rows[:20]
    assert [row for page in range(1, 8) for row in hosts.page(page=page, page_size=7)["data"]] == rows
    java = [row for page in range(1, 7) for row in hosts.page(page=page, page_size=7, search=" JAVA ")["data"]]
    assert java == [row for row in rows if row["process_name"] == "java"]
    matches = {"nginx": 1, "4242": 1, DB: 14, "ZÜRICH": 14, f"{WEB}[east]": 25, "%": 1, "_数": 1, "zzz": 0, "]\n5": 0}
    assert {text: hosts.page(search=text)["matched_retained_count"] for text in matches} == matches


def test_the_three_counts_under_truncation_and_search(hosts):
    hosts.configure(row_limit=10)
    hosts.add("east", *round_of(WEB, "web", map(process, range(30))))
    hosts.collect()

    page = hosts.page(search="java", page=3, page_size=4)

    assert len(page.pop("data")) == 1
    counts = {"total_count": 31, "retained_count": 10, "matched_retained_count": 9, "truncated": True}
    assert page == counts | {"page": 3, "page_size": 4}


def test_bad_parameters_are_refused(hosts):
    good = {"run_id": hosts.collect()["id"], "bucket": "raw_data"}
    bad = [
        *({"page": page} for page in (0, "x", 10**30)),
        *({"page_size": size} for size in (0, 101)),
        *({"search": text} for text in ("x" * 256, "\0")),
        *({"run_id": run_id} for run_id in (None, "7")),
        {"bucket": "secrets"},
    ]
    for query in bad:
        assert hosts.api.refusal("GET", ROWS, params=good | query) == (400, "invalid_request"), query
    assert hosts.api.get(ROWS, **good, page=10**9, page_size=100)["data"] == []
    hosts.collect()
    assert hosts.api.refusal("GET", ROWS, params=good) == (400, "stale_run")


def test_only_admins_see_rows_processes_and_error_text(hosts, database):
    series = [*round_of(WEB, "web", [process(31337, "secretd", ports="80")]), *round_of(DB, "db")]
    # Well before the failure, or the two would be one scrape.
    failing = hosts.add("east", *series, at=time.time() - 10)
    hosts.collect()
    failing.push(round_of(DB, "db", collect_error="secret failure"))
    broken = hosts.add("west")
    broken.error = (422, "secret failure")

    with signed_in(hosts.api, "olga", "operator") as operator, EventStream(operator) as stream:
        run = operator.run_hosts("collect")
        host_id = hosts.by_address()[DB]["id"]
        paths = ["", "?format=csv", f"/{host_id}", "/display", "/runs", "/runs?format=csv", f"/runs/{run['id']}"]
        for path in paths:
            assert "secret failure" in hosts.api.send("GET", f"/api/hosts{path}").text, path
            answer = operator.send("GET", f"/api/hosts{path}")
            assert (answer.status_code, "secret" in answer.text) == (200, False), path
        assert operator.items("/api/hosts", q="secret") == []
        assert "secret" not in str(
            [stream.of_task(run), operator.post(f"{broken.path}/test"), operator.get("/api/audit")]
        )
        shown = operator.get("/api/hosts/display")
        assert (shown["can_view_raw_detail"], shown["run"]["error_message"]) == (False, "")
        assert (shown["message"], shown["detail"]["raw_data"]["data"]) == (hosts.display()["message"], [])
        # Refused before the request is even read.
        for path in (f"{ROWS}?run_id={run['id']}&search=secretd", f"{ROWS}?page=x", "/api/hosts/0/processes"):
            assert operator.refusal("GET", path) == (403, "permission_denied")


def test_viewers_start_and_change_nothing(hosts):
    region = hosts.add("east")
    with signed_in(hosts.api, "vera", "viewer") as viewer:
        assert viewer.get("/api/hosts/display")["run"] is None
        for method, path in [
            *(
                ("POST", path)
                for path in ("/api/hosts/collect", "/api/hosts/sync", "/api/regions", "/api/regions/test")
            ),
            *(("PUT", path) for path in ("/api/hosts/config", region.path, f"{region.path}/hosts")),
            *(("DELETE", path) for path in (region.path, "/api/hosts/1")),
        ]:
            assert viewer.refusal(method, path) == (403, "permission_denied"), path


def test_events_follow_a_run_and_reach_only_those_who_may_read_hosts(hosts, events):
    hosts.add("east", *round_of(WEB, "web"))
    hosts.api.post("/api/settings/roles", {"key": "dns", "name": "DNS", "permissions": ["dns.read"]})

    with signed_in(hosts.api, "dana", "dns") as outsider, EventStream(outsider) as live:
        run = hosts.collect()
        with EventStream(outsider) as replayed:
            for stream in (live, replayed):
                assert [event["type"] for event in stream.of_task(run)] == ["runtime.updated"]

    *told, _ = events.of_task(run)
    assert [event["status"] for event in told] == ["queued", "running", "progress", "success"]
    assert told[-1]["summary"] == run["message"]


def test_settings_have_defaults_ranges_and_versions(api):
    config = api.get("/api/hosts/config")
    defaults = {"sync_interval_minutes": 5, "collect_interval_minutes": 30, "row_limit": 20_000, "version": 1}
    assert config.items() >= (defaults | {"auto_sync_enabled": True, "auto_collect_enabled": True}).items()
    assert api.put("/api/hosts/config", config) == config
    assert api.put("/api/hosts/config", {"row_limit": 50_000}) == config | {"row_limit": 50_000, "version": 2}
    for bad in ({"row_limit": 50_001}, {"byte_limit": 2**26 + 1}, {"sync_interval_minutes": 0}, {"version_": 1}):
        assert api.refusal("PUT", "/api/hosts/config", bad) == (400, "invalid_request")


def test_hosts_are_paged_searched_and_filtered(hosts):
    east = hosts.add("east", *round_of("192.0.2.9", "a", mac_address="02:00:5e:10:00:01"), *round_of(WEB, "b"))
    hosts.add("west", *round_of(DB, "c"))
    hosts.collect()

    assert list(hosts.by_address()) == ["192.0.2.9", WEB, DB]
    assert list(hosts.by_address(region_id=east.id, sort="-hostname")) == [WEB, "192.0.2.9"]
    assert list(hosts.by_address(q="0200.5E10.0001")) == ["192.0.2.9"]
    for size in ("page_size", "pageSize"):
        assert [host["hostname"] for host in hosts.api.get("/api/hosts", page=2, **{size: 2})["items"]] == ["c"]
    assert hosts.api.refusal("GET", "/api/hosts/nothing") == (404, "host_not_found")
    assert hosts.api.refusal("GET", "/api/hosts/runs/nothing") == (404, "run_not_found")
