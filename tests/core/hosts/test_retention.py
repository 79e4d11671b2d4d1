import tracemalloc

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from core.hosts.config import shares
from core.hosts.retention import Retention
from core.hosts.rows import RawRow
from core.hosts.series import HOST_GAUGE, PROCESS_GAUGE

ROWS = st.builds(
    RawRow,
    metric=st.sampled_from([HOST_GAUGE, PROCESS_GAUGE]),
    ip_addr=st.sampled_from(["192.0.2.9", "192.0.2.10", "::1", "printer"]),
    time=st.just(""),
    status=st.sampled_from(["success", "failed"]),
    pid=st.sampled_from(["9", "10"]),
    arg=st.sampled_from(["", "数" * 200]),
)


def kept(rows, row_quota, byte_quota):
    retention = Retention("east", row_quota, byte_quota)
    for row in rows:
        retention.offer(row, msgspec.json.encode(row))
    return retention.kept("run")


@given(st.lists(ROWS, max_size=40), st.integers(0, 12), st.integers(0, 4000), st.randoms())
def test_any_order_keeps_the_same_first_rows_within_the_quotas(rows, row_quota, byte_quota, random):
    whole, some = kept(rows, 99, 10**9), kept(rows, row_quota, byte_quota)
    random.shuffle(rows)

    assert kept(rows, row_quota, byte_quota) == some
    assert some.keys == whole.keys[: len(some.keys)]
    assert len(set(whole.keys)) == len(rows)
    assert len(some.keys) <= row_quota
    assert len("".join([*some.keys, *some.payloads, *some.searched]).encode()) == some.byte_size <= byte_quota


def test_memory_does_not_grow_with_what_is_dropped():
    tracemalloc.start()
    kept((RawRow(PROCESS_GAUGE, "192.0.2.1", "", "success", pid=str(pid)) for pid in range(20_000, 0, -1)), 100, 10**9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 300_000


@given(st.integers(0, 50_000), st.integers(1, 300))
def test_shares_are_even_and_add_up(total, parts):
    quotas = shares(total, parts)

    assert (sum(quotas), quotas) == (total, sorted(quotas, reverse=True))
    assert quotas[0] - quotas[-1] <= 1
