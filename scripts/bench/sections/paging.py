"""Pages of a 100,000-record zone, straight after its first sync."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from scripts.bench.rig import Figure, Rig, timed, under


def measure(rig: Rig) -> Iterator[Figure]:
    with rig.synced("huge"):
        (zone,) = rig.api.get("/api/dns/zones")["items"]

        def milliseconds(**query: object) -> float:
            request = partial(rig.api.get, f"/api/dns/zones/{zone['id']}/records", **query)
            return 1000 * median(timed(request) for _ in range(9))

        last = zone["recordCount"] // 50
        for name, page in (("first", 1), ("middle", last // 2), ("last", last)):
            yield under(f"100,000-record zone: {name} page", milliseconds(page=page), 50, "ms")
        yield Figure("100,000-record zone: sorted by address", f"{milliseconds(sort='-value'):.0f} ms")
        yield Figure("100,000-record zone: searched", f"{milliseconds(q='T-0777'):.0f} ms")


SECTIONS = {"paging": measure}
