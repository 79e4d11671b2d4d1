"""How long the console takes to send its pages when their lists are long. The browser's drawing is not included."""

from collections.abc import Iterator
from statistics import median

from scripts.bench.rig import Figure, Rig, WrongResult, timed, under


def measure(rig: Rig) -> Iterator[Figure]:
    with rig.synced("huge"):
        (zone,) = rig.api.get("/api/dns/zones")["items"]
        yield from _opening(rig, "a 100,000-record zone", f"/dns/zones/{zone['id']}", f"of {zone['recordCount']:,}")
    with rig.synced("many zones"):
        yield from _opening(rig, "a list of 2,000 zones", "/dns", "of 2,000")
        yield from _opening(rig, "the overview of 2,000 zones", "/", "2,000")


def _opening(rig: Rig, what: str, path: str, expected: str) -> Iterator[Figure]:
    page = rig.api.send("GET", path)
    if not page.ok or expected not in page.text:
        raise WrongResult(f"{path} answered {page.status_code} without the words {expected!r}")
    yield under(
        f"Console: {what}", 1000 * median(timed(lambda: rig.api.send("GET", path)) for _ in range(9)), 500, "ms"
    )
    yield Figure(f"Console: {what}, its HTML", f"{len(page.content) / 1000:.0f} kB")


SECTIONS = {"console": measure}
