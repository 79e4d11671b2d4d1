"""The dry run of a large export, and 1,000 changes of a large zone while a colleague edits it too."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from scripts.bench.rig import Figure, Rig, WrongResult, timed, under
from scripts.client import Client
from scripts.fleet.shapes import Shape

PATH = "/api/dns/bulk-changes"
CHANGES = 1000


def measure(rig: Rig) -> Iterator[Figure]:
    yield from _export_and_import(rig)
    yield from _apply_beside_a_colleague(rig)


def _export_and_import(rig: Rig) -> Iterator[Figure]:
    with rig.synced("huge"), Client(rig.api.url, rig.api.token, timeout=300) as importer, ThreadPoolExecutor() as pool:
        (zone,) = rig.api.get("/api/dns/zones")["items"]
        data = rig.api.send("GET", f"/api/dns/zones/{zone['id']}/records?format=csv").content
        began, slowest = time.perf_counter(), 0.0
        upload = pool.submit(_dry_run, importer, data, zone["id"])
        while not upload.done():
            slowest = max(slowest, timed(partial(rig.api.get, "/api/auth/me")))
        seconds = time.perf_counter() - began
        if (verdicts := upload.result()["verdicts"]) != {"unchanged": zone["recordCount"]}:
            raise WrongResult(f"An unchanged export gave {verdicts}")
    yield under("100,000-record export: dry run", seconds, 10, "s")
    yield Figure("  the slowest other request meanwhile", f"{1000 * slowest:.0f} ms")


def _apply_beside_a_colleague(rig: Rig) -> Iterator[Figure]:
    with rig.synced(Shape(dns_agents=1, zones=(25_000,))) as fleet:
        (zone,) = rig.api.get("/api/dns/zones")["items"]
        data = "name,type,value\n" + "".join(f"bulk-{n},A,198.18.{n // 250}.{n % 250}\n" for n in range(CHANGES))
        began = time.perf_counter()
        path = f"{PATH}/{_dry_run(rig.api, data.encode(), zone['id'])['id']}"
        planned_at = time.perf_counter()
        fleet.forget_calls()
        rig.api.post(f"{path}/apply")
        waits: list[float] = []
        while "finishedAt" not in (change := rig.api.get(path)):
            if change["results"].get("applied", 0) >= 200 * (len(waits) + 1):
                record = {"zoneId": zone["id"], "name": f"single-{len(waits)}", "type": "A", "value": "192.0.2.1"}
                waits.append(timed(partial(rig.api.post, "/api/dns/records", record)))
            time.sleep(0.4)
        seconds, calls = time.perf_counter() - planned_at, sum(fleet.call_counts().values())
        if change["results"] != {"applied": CHANGES}:
            raise WrongResult(f"The bulk change gave {change['results']}")
        rig.check_exact(fleet)
    yield Figure("1,000 changes of a 25,000-record zone: dry run", f"{planned_at - began:.1f} s")
    yield under("1,000 changes of a 25,000-record zone: applied", seconds, 120, "s")
    yield Figure("  calls to the agent besides the writes", str(calls - CHANGES - len(waits)))
    yield under("  a colleague's edit meanwhile, slowest", max(waits), 5, "s")


def _dry_run(api: Client, data: bytes, zone_id: str) -> Any:
    response = api.send("POST", PATH, data=data, params={"zoneId": zone_id})
    response.raise_for_status()
    return response.json()


SECTIONS = {"bulk": measure}
