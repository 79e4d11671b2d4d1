"""Ten times the rows, 200 agents, and the whole state in one reply."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

from scripts.bench.rig import Figure, Rig, WrongResult, timed, under
from scripts.bench.usage import largest_megabytes, with_peak_megabytes
from scripts.fleet import Fleet, FleetProcess

MOST_GROWTH = 1.3


class Syncs(NamedTuple):
    first: float
    unchanged: float
    rows: int
    targets: int
    megabytes: float


def measure_rows(rig: Rig) -> Iterator[Figure]:
    usual, tenfold = _typical(rig, "large"), _syncs(rig, "tenfold")
    yield from _compared(f"{tenfold.rows:,} rows", "row", usual, tenfold, tenfold.rows / usual.rows)


def measure_agents(rig: Rig) -> Iterator[Figure]:
    usual, wide = _typical(rig, "small"), _syncs(rig, "wide")
    yield from _compared(f"200 agents, {wide.targets:,} targets", "target", usual, wide, wide.targets / usual.targets)


def measure_state(rig: Rig) -> Iterator[Figure]:
    def fetch() -> None:
        for _ in rig.api.send("GET", "/api/state", stream=True).iter_content(1 << 20):
            pass

    with rig.synced("large"):
        web = [rig.stack["web"]]
        web[0].restart()
        before = largest_megabytes(web)
        _, peak = with_peak_megabytes(web, fetch)
        yield under("/api/state at 200,000 rows", median(timed(fetch) for _ in range(5)), 0.6, "s")
        yield under("/api/state at 200,000 rows: added memory", peak - before, 30, "MB")


def _compared(name: str, unit: str, usual: Syncs, big: Syncs, factor: float) -> Iterator[Figure]:
    for case, before, seconds in (
        ("first sync", usual.first, big.first),
        ("unchanged", usual.unchanged, big.unchanged),
    ):
        growth = seconds / before / factor
        result = f"{seconds:.1f} s, {growth:.2f}x the time per {unit}"
        yield Figure(f"{name}: {case}", result, f"{MOST_GROWTH}x", growth <= MOST_GROWTH)
    yield under(f"{name}: largest process", big.megabytes, 400, "MB")


def _typical(rig: Rig, shape: str) -> Syncs:
    return sorted(_syncs(rig, shape) for _ in range(rig.rounds))[rig.rounds // 2]


def _syncs(rig: Rig, shape: str) -> Syncs:
    with FleetProcess(shape) as fleet:
        rig.empty()
        rig.register(fleet)
        refresh = partial(rig.time_task, "/api/refresh")
        (first, unchanged), peak = with_peak_megabytes(rig.stack.processes.values(), lambda: (refresh(), refresh()))
        ((rows, targets),) = rig.sql(
            "SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM leases), (SELECT count(*) FROM targets)"
        )
        if rows != (expected := fleet.run(_count_rows)):
            raise WrongResult(f"The snapshot has {rows} rows, and the fleet {expected}")
    return Syncs(first, unchanged, rows, targets, peak)


def _count_rows(fleet: Fleet) -> int:
    held = (target for agent in fleet.truth().values() for target in agent.values())
    return sum(len(target) if isinstance(target, set) else len(vars(target)["leases"]) for target in held)


SECTIONS = {"tenfold": measure_rows, "wide": measure_agents, "state": measure_state}
