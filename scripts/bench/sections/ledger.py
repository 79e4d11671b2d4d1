"""Questions to a ledger of 2 million current rows and 2 million past ones."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from random import Random
from typing import Any

from core.times import now
from scripts.bench import ledger_data as data
from scripts.bench.ledger_data import address_of, mac_of, name_of, zone_of
from scripts.bench.rig import Figure, Rig, WrongResult, percentile, under

REQUESTS = 60


def measure(rig: Rig) -> Iterator[Figure]:
    fill(rig)
    yield from ask(rig)
    rig.empty()


def fill(rig: Rig) -> None:
    rig.empty()
    for server in data.SERVERS:
        rig.api.post("/api/servers", server)
    for statement in data.STATEMENTS:
        rig.sql(statement)
    # As after a read, so that the findings are checked with every row in place.
    rig.sql("UPDATE targets SET digest = id")
    rig.wait_for_findings()


def ask(rig: Rig) -> Iterator[Figure]:
    random, get = Random(1), rig.api.get
    servers = [server["id"] for server in get("/api/servers")["items"]]

    def p95(what: str, limit: int, answered: Callable[[int], object]) -> Figure:
        """Each request is about another host. `answered` says whether the answer had what it must."""
        times = []
        for n in random.sample(range(data.LEASES), REQUESTS):
            began = time.perf_counter()
            if not answered(n):
                raise WrongResult(f"{what}: the answer for host {n} is wrong")
            times.append(1000 * (time.perf_counter() - began))
        return under(f"ledger, p95: {what}", percentile(times, 95), limit, "ms")

    def finds(q: str, n: int, **query: Any) -> bool:
        return any(hit.get("address") == address_of(n) for hit in get("/api/search", q=q, **query)["items"])

    def holder(n: int, **query: Any) -> str:
        return str(get(f"/api/addresses/{address_of(n)}", **query)["networks"][0]["holders"][0]["mac"])

    def changes(**query: Any) -> bool:
        return len(get("/api/changes", **query)["items"]) == 50

    def back_then(n: int) -> str:
        """While its first holder had it."""
        return (now() - timedelta(days=data.DAYS - n % 100 - 40)).isoformat()

    yield p95("search, address", 50, lambda n: finds(address_of(n), n))
    yield p95("search, /24", 50, lambda n: finds(f"{address_of(n)}/24", n - n % data.PER_SUBNET))
    yield p95("search, /16", 50, lambda n: get("/api/search", q=f"{address_of(n)}/16")["truncated"])
    yield p95("search, MAC", 50, lambda n: finds(mac_of(n).upper(), n))
    yield p95("search, MAC at a past time", 50, lambda n: finds(mac_of(data.HOSTS + n), n, at=back_then(n)))
    yield p95("search, start of a name", 50, lambda n: finds(name_of(n)[:-3], n))
    yield p95("search, full name", 50, lambda n: finds(f"{name_of(n)}.{zone_of(n)}", n))
    yield p95("search, middle of a name", 500, lambda n: finds(name_of(n)[-10:-1], n))
    yield p95("address", 50, lambda n: holder(n) == mac_of(n))
    yield p95("address at a past time", 50, lambda n: holder(n, at=back_then(n)) == mac_of(data.HOSTS + n))
    yield p95("changes", 50, lambda n: changes(page=1 + n % 10))
    yield p95("changes of a server", 50, lambda n: changes(serverId=servers[n % len(servers)]))
    yield p95("changes of a scope", 50, lambda n: changes(scopeId=20000 + n // data.PER_SUBNET))
    yield p95("changes of records, on replicas", 50, lambda n: changes(kind="record"))
    yield p95("changes until a time", 50, lambda n: changes(until=f"{1 + n % 250} days ago"))


SECTIONS = {"ledger": measure}
