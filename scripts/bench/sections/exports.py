"""A 100,000-record zone as a file, and what other requests feel of it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter

from scripts.bench.rig import Figure, Rig, timed
from scripts.client import Client


def measure(rig: Rig) -> Iterator[Figure]:
    with rig.synced("huge"), Client(rig.api.url, rig.api.token, timeout=300) as exporter, ThreadPoolExecutor() as pool:
        (zone,) = rig.api.get("/api/dns/zones")["items"]
        for kind in ("csv", "xlsx"):
            began = perf_counter()
            export = pool.submit(exporter.send, "GET", f"/api/dns/zones/{zone['id']}/records?format={kind}")
            slowest = 0.0
            while not export.done():
                slowest = max(slowest, timed(partial(rig.api.get, "/api/auth/me")))
            export.result().raise_for_status()
            yield Figure(f"100,000-record zone: export as {kind}", f"{perf_counter() - began:.1f} s")
            yield Figure("  the slowest other request meanwhile", f"{1000 * slowest:.0f} ms")


SECTIONS = {"exports": measure}
