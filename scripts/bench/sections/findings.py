"""The passes that keep the findings current, as the workers make them after a refresh."""

from collections.abc import Iterator

from core.config import MEGABYTE
from scripts.bench.faults import pointer_faults
from scripts.bench.rig import Figure, Rig, WrongResult, under
from scripts.bench.sections.ledger import fill


def measure(rig: Rig) -> Iterator[Figure]:
    with rig.synced("large") as fleet:
        yield _last_pass(rig, "large, after a first sync", [])

        ((wal_before,),) = rig.sql("SELECT pg_current_wal_insert_lsn()")
        rig.time_task("/api/refresh")
        yield _last_pass(rig, "large, after an unchanged refresh", [])
        ((wal_bytes,),) = rig.sql("SELECT pg_current_wal_insert_lsn() - %s", wal_before)
        yield under("findings: WAL of that refresh and its pass", float(wal_bytes) / MEGABYTE, 2, "MB")

        fleet.churn(0.01)
        rig.time_task("/api/refresh")
        yield _last_pass(rig, "large, after 1% changed", pointer_faults(fleet.listed()))

    fill(rig)
    yield _last_pass(rig, "2 million rows", [])
    rig.empty()


def _last_pass(rig: Rig, case: str, expected: list[tuple[str, str]]) -> Figure:
    """Suspicions count too, so that a false one cannot hide by waiting."""
    rig.wait_for_findings()
    found = sorted(rig.sql("SELECT kind, subject FROM findings"))
    if found != expected:
        raise WrongResult(f"The findings differ from the fleet's faults: {sorted(set(found) ^ set(expected))[:10]}")
    ((took,),) = rig.sql("SELECT took FROM finding_checks WHERE name = 'pass'")
    return Figure(f"findings: {case}", f"{took.total_seconds():.2f} s, {len(found):,} found")


SECTIONS = {"findings": measure}
