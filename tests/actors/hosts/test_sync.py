from scripts.fleet import round_of
from tests.support.hosts import counts, verdicts

WEB, DB, NEW = "192.0.2.10", "192.0.2.11", "192.0.2.12"


def test_a_sync_makes_hosts_of_the_list_and_removes_none(hosts):
    region = hosts.add("east", sourceUrl="")
    hosts.expect(region, {"ip": WEB, "name": "web", "osType": "linux"}, DB)
    assert counts(hosts.sync(), "all", "add", "update") == (2, 2, 0)
    assert counts(hosts.sync(), "all", "add", "update") == (2, 0, 0)

    hosts.expect(region, {"ip": WEB, "name": "shop", "osType": "linux"}, NEW)
    run = hosts.sync()

    assert (run["status"], counts(run, "all", "add", "update", "delete")) == ("success", (2, 1, 1, 0))
    listed = {ip: (host["hostname"], host["os_type"], host["expected"]) for ip, host in hosts.by_address().items()}
    assert listed == {WEB: ("shop", "Linux", True), DB: ("", "", False), NEW: ("", "", True)}


def test_the_sync_run_is_on_display_while_collection_is_off(hosts):
    hosts.add("east", *round_of(WEB, "web"))
    collected = hosts.collect()
    hosts.configure(auto_collect_enabled=False)
    assert (hosts.display()["display_source"], hosts.display()["run"]) == ("none", None)

    synced = hosts.sync()

    assert (hosts.display()["display_source"], hosts.display()["run"]["id"]) == ("sync", synced["id"])
    hosts.configure(auto_collect_enabled=True)
    assert (hosts.display()["run"]["id"], len(hosts.rows())) == (collected["id"], 1)


def test_an_expected_host_that_sent_nothing_is_missing_with_or_without_a_sync(hosts):
    region = hosts.add("east", *round_of(WEB, "web-01"), *round_of(NEW, "new"))
    hosts.expect(region, {"ip": WEB, "name": "web", "organization": "Shop"}, DB)

    run = hosts.collect()

    assert verdicts(run)["east"][0] == "partial_success"
    assert (counts(run, "all", "missing"), run["regions"][0]["missing_hosts"]) == ((2, 1), [DB])
    hosts.sync()
    hosts.collect()
    assert list(hosts.by_address(status="missing")) == [DB]
    assert hosts.by_address()[WEB].items() >= {"hostname": "web-01", "organization": "Shop"}.items()
    assert counts(hosts.sync(), "all", "update") == (2, 0)


def test_a_sync_of_no_region_is_blocked(hosts):
    run = hosts.sync()

    assert (run["status"], run["reason_code"]) == ("blocked", "NODE_SOURCE_EMPTY")
