"""Full refreshes of four fleets, beside the baseline."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from core.config import MEGABYTE
from scripts.bench.baseline import SCHEMA, Baseline
from scripts.bench.rig import Figure, Rig, timed, under
from scripts.fleet import FleetProcess
from scripts.launcher.postgres import Postgres

CASES = ("first sync", "unchanged", "1% changed")
# Times the baseline's speed, for each case.
GOALS = {"large": (3, 8, 5), "flat": (4, 12, 10), "small": (0.9, 1.2, 1.2)}
SLOW_SECONDS = 9.7


def measure(rig: Rig, shape: str) -> Iterator[Figure]:
    postgres = rig.stack["postgres"]
    assert isinstance(postgres, Postgres)
    assert postgres.tcp_url
    with FleetProcess(shape) as fleet, Baseline(postgres.tcp_url) as baseline:
        rounds = [_round(rig, fleet, baseline) for _ in range(rig.rounds)]
    *ours, baseline_first, baseline_again, wal_bytes, calls = map(median, zip(*rounds, strict=True))
    # The baseline does the same work whether or not rows changed.
    theirs = (baseline_first, baseline_again, baseline_again)
    for case, seconds, plain, goal in zip(CASES, ours, theirs, GOALS[shape], strict=True):
        result = f"{seconds:.2f} s, {plain / seconds:.1f}x the baseline's {plain:.2f} s"
        yield Figure(f"{shape}: {case}", result, f"{goal:g}x", plain / seconds >= goal)
    if shape == "large":
        yield under("large: WAL written when unchanged", wal_bytes / MEGABYTE, 2, "MB")
        yield Figure("large: calls to agents", f"{calls:.0f}")


def measure_slow(rig: Rig) -> Iterator[Figure]:
    with FleetProcess("slow") as fleet:
        rig.empty()
        rig.register(fleet)
        seconds = rig.time_task("/api/refresh")
        rig.check_exact(fleet)
    yield under("slow: first sync", seconds, SLOW_SECONDS, "s")


def _round(rig: Rig, fleet: FleetProcess, baseline: Baseline) -> tuple[float, ...]:
    rig.empty()
    rig.register(fleet)
    first = rig.time_task("/api/refresh")
    rig.check_exact(fleet)

    fleet.forget_calls()
    ((wal_before,),) = rig.sql("SELECT pg_current_wal_insert_lsn()")
    unchanged = rig.time_task("/api/refresh")
    ((wal_bytes,),) = rig.sql("SELECT pg_current_wal_insert_lsn() - %s", wal_before)
    calls = sum(fleet.call_counts().values())

    fleet.churn(0.01)
    changed = rig.time_task("/api/refresh")
    rig.check_exact(fleet)

    rig.sql(SCHEMA)
    plain = [timed(partial(baseline.refresh, fleet.agents)) for _ in range(2)]
    # Or its vacuum would run during the next round.
    rig.sql(SCHEMA)
    return first, unchanged, changed, *plain, float(wal_bytes), calls


SECTIONS = {shape: partial(measure, shape=shape) for shape in GOALS} | {"slow": measure_slow}
