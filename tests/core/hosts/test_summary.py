import pytest

from core.hosts.summary import Counts, Verdict, run_verdict


@pytest.mark.parametrize(
    ("regions", "status"),
    [
        ("", "blocked"),
        ("success success", "success"),
        ("failed success", "partial_success"),
        ("success blocked", "partial_success"),
        ("partial_success", "partial_success"),
        ("failed failed", "failed"),
        ("blocked blocked", "failed"),
        ("blocked failed", "failed"),
    ],
)
def test_a_run_is_as_good_as_its_regions(regions, status):
    assert run_verdict("collect", [Verdict(each) for each in regions.split()]).status == status


def test_counts_add_up_and_the_time_is_the_newest():
    first = {"raw_host": 1, "raw_process": 5, "raw_retained": 6, "newest": 36_000.9}
    total = Counts.total([first, {}, {"raw_host": 1, "raw_dropped": 2, "newest": 32_400}]).described()

    assert (total["raw_total"], total["raw_truncated"], total["last_time"]) == (9, True, "1970-01-01 10:00:00+0000")


def test_each_count_of_hosts_is_the_sum_of_its_successes_and_errors():
    counts = Counts(add_success=2, add_error=1, update_success=4).described()
    for name in ("add", "update", "delete", "association"):
        assert counts[name] == counts[f"{name}_success"] + counts[f"{name}_error"]
