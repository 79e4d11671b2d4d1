"""A 100,000-record zone on a real BIND, beside dnspython's own transfer, which stores nothing."""

import tempfile
import time
from collections.abc import Iterator
from ipaddress import IPv4Address
from pathlib import Path
from statistics import median

import dns.query
import dns.zone

from scripts.bench.bind import HOST, Bind, find_named
from scripts.bench.rig import Figure, Rig, WrongResult

ZONE = "bench.test"
RECORDS = 100_000
WHAT = "100,000-record zone on BIND"
MOST_OF_PLAIN = 1.25
UNCHANGED_SPEED_UP = 20


def measure(rig: Rig) -> Iterator[Figure]:
    if (named := find_named()) is None:
        yield Figure(WHAT, "left out: BIND (named) is not installed")
        return
    with tempfile.TemporaryDirectory(prefix="netledger-bind-") as folder:
        bind = Bind(named, Path(folder))
        bind.put_zone(ZONE, (f"host-{number} A {IPv4Address('10.0.0.0') + number}" for number in range(RECORDS)))
        with bind:
            first, unchanged, plain = map(median, zip(*(_round(rig, bind) for _ in range(rig.rounds)), strict=True))
    result = f"{first:.2f} s, {first / plain:.2f}x from_xfr's {plain:.2f} s"
    yield Figure(f"{WHAT}: first read", result, f"at most {MOST_OF_PLAIN}x", first / plain <= MOST_OF_PLAIN)
    result = f"{unchanged:.3f} s, {plain / unchanged:.0f}x faster than from_xfr"
    yield Figure(f"{WHAT}: unchanged", result, f"{UNCHANGED_SPEED_UP}x", plain / unchanged >= UNCHANGED_SPEED_UP)


def _round(rig: Rig, bind: Bind) -> tuple[float, float, float]:
    rig.empty()
    fields = {"name": "bind", "role": "DNS", "agentUrl": bind.url, "apiKey": bind.key, "zones": [ZONE]}
    sync = f"/api/servers/{rig.api.post('/api/servers', fields)['id']}/sync"
    first, unchanged = rig.time_task(sync), rig.time_task(sync)

    keys = {bind.tsig.name: bind.tsig}
    began = time.perf_counter()
    zone = dns.zone.from_xfr(dns.query.xfr(HOST, ZONE, port=bind.port, keyring=keys, lifetime=600))
    plain = time.perf_counter() - began

    transferred = {(str(name), str(rdata), ttl) for name, ttl, rdata in zone.iterate_rdatas("A")}
    stored = rig.sql("SELECT name, value, ttl FROM records WHERE type = 'A'")
    if len(stored) != RECORDS or set(stored) != transferred:
        raise WrongResult("The snapshot differs from the zone on BIND.")
    return first, unchanged, plain


SECTIONS = {"axfr": measure}
