"""A full batch of host rows, its pages, and a source that sends ten times what a batch may keep."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any

from core.hosts.config import MOST_BYTES, MOST_ROWS
from scripts.bench.rig import Figure, Rig, WrongResult, timed, under
from scripts.bench.usage import with_peak_megabytes
from scripts.fleet import Fleet, FleetProcess, round_of
from scripts.fleet.shapes import Shape

SERIES_PER_HOST = 50
# A number in each, so that no two processes have the same command line. One in five holds a secret.
_PROGRAMS = (
    ("/usr/bin/java", "-Xmx2g -Dnode={n} -jar /opt/orders/orders.jar --spring.profiles.active=prod"),
    ("/usr/sbin/nginx", "-c /etc/nginx/site-{n}.conf"),
    ("/usr/bin/python3", "-m worker --queue q{n} --broker amqp://app:pw{n}@mq.example.com/prod"),
    ("/usr/bin/node", "/srv/shop/server.js --shard {n}"),
    ("/usr/bin/postgres", "-D /var/lib/postgresql/{n}/main"),
)


def measure(rig: Rig) -> Iterator[Figure]:
    firsts, repeats = [], []
    for _ in range(rig.rounds):
        with _regions(rig, regions=10, hosts=100):
            firsts.append(_collect(rig, total=50_000))
            repeats.append(_collect(rig, total=50_000))
    yield under("50,000 host rows in 10 regions: first batch", median(firsts), 2.5, "s")
    yield under("50,000 host rows in 10 regions: next batch", median(repeats), 2.5, "s")

    run_id = rig.api.get("/api/hosts/display")["run"]["id"]
    queries: dict[str, dict[str, Any]] = {
        "first page": {},
        "last page": {"page": 500, "page_size": 100},
        "search, many matches": {"search": "JAVA", "page": 400},
        "search, 1 host": {"search": "10.9.0.77["},
    }
    for name, query in queries.items():
        request = partial(rig.api.get, "/api/hosts/display/rows", run_id=run_id, **query)
        if not request()["data"]:
            raise WrongResult(f"The {name} has no rows")
        yield under(f"50,000 host rows: {name}", 1000 * median(timed(request) for _ in range(9)), 50, "ms")

    with _regions(rig, regions=1, hosts=10_000):
        seconds, peak = with_peak_megabytes(rig.stack.processes.values(), partial(_collect, rig, total=500_000))
        yield Figure("500,000 series in 1 region: counted and truncated", f"{seconds:.3g} s")
        yield under("500,000 series in 1 region: largest process", peak, 400, "MB")


@contextmanager
def _regions(rig: Rig, regions: int, hosts: int) -> Iterator[None]:
    with FleetProcess(Shape(dns_agents=0, zones=())) as fleet:
        rig.empty()
        limits = {"row_limit": MOST_ROWS, "byte_limit": MOST_BYTES, "collect_interval_minutes": 1440}
        rig.api.put("/api/hosts/config", {"auto_sync_enabled": False, **limits})
        for name, url in fleet.run(_build, regions, hosts).items():
            rig.api.post("/api/regions", {"name": name, "sourceUrl": url})
        yield


def _build(fleet: Fleet, regions: int, hosts: int) -> dict[str, str]:
    for number in range(regions):
        fleet.add_region(f"region-{number}").push(
            series
            for host in range(hosts)
            for series in round_of(
                f"10.{number}.{host // 250}.{host % 250 + 1}",
                f"host-{number}-{host}",
                (_process(place, (number * hosts + host) * SERIES_PER_HOST) for place in range(1, SERIES_PER_HOST)),
            )
        )
    return {name: region.url for name, region in fleet.regions.items()}


def _process(place: int, offset: int) -> dict[str, str]:
    exe, arguments = _PROGRAMS[place % len(_PROGRAMS)]
    labels = {"pid": str(1000 + place), "name": exe.rpartition("/")[2], "exe": exe, "cwd": "/srv"}
    return labels | {"arg": f"{exe} {arguments.format(n=offset + place)}", "ports": f"{8000 + place}" * (place < 6)}


def _collect(rig: Rig, total: int) -> float:
    """Seconds from the request until the batch is on display."""
    seconds = rig.time_task("/api/hosts/collect")
    counts = rig.api.get("/api/hosts/display")["message"]
    stored = rig.sql("SELECT count(*) FROM host_processes")[0][0] + counts["all"]
    found = counts["raw_total"], stored, counts["raw_retained"], counts["raw_truncated"]
    if found != (total, total, MOST_ROWS, total > MOST_ROWS):
        raise WrongResult(f"The batch of {total} series has {stored} hosts and processes, and the counts {counts}")
    return seconds


SECTIONS = {"hosts": measure}
