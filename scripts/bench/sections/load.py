"""What users feel while the workers are busy, what more workers give, and what idling costs."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from statistics import median

from core.settings import Settings
from scripts.bench.rig import Figure, Rig, WrongResult, percentile, running_rig, timed, under
from scripts.bench.usage import cpu_seconds
from scripts.client import Client
from scripts.fleet import Fleet, FleetProcess, Record

THREADS = 3
IDLE_SECONDS = 60


def measure_busy(rig: Rig) -> Iterator[Figure]:
    pages: list[float] = []
    starts: list[float] = []
    for _ in range(rig.rounds):
        with FleetProcess("large") as large, Fleet() as aside, ThreadPoolExecutor() as pool:
            rig.empty()
            agent = aside.add_dns("aside")
            agent.put_zone("aside.test", [Record(f"h{number}", "TXT", "x") for number in range(1000)])
            # Paused, so that the fleet's refresh leaves it out.
            fields = {"name": agent.name, "role": "DNS", "agentUrl": agent.url, "apiKey": agent.key, "paused": True}
            rig.time_task(f"/api/servers/{rig.api.post('/api/servers', fields)['id']}/sync")
            zone = f"/api/dns/zones/{rig.api.get('/api/dns/zones')['items'][0]['id']}"
            rig.register(large)

            sync = pool.submit(Rig(rig.stack, Client(rig.api.url, rig.api.token), 1).time_task, "/api/refresh")
            paths = cycle([f"{zone}/records", "/api/dns/zones", "/api/dhcp/scopes", None])
            task = None
            while not sync.done():
                if path := next(paths):
                    pages.append(timed(partial(rig.api.get, path)))
                elif not task or rig.api.wait_for(task):
                    gate, began = agent.hold(times=1), time.perf_counter()
                    task = rig.api.post(f"{zone}/refresh")
                    gate.arrived.wait()
                    starts.append(time.perf_counter() - began)
                    gate.release()
            sync.result()
    yield under(f"During a large first sync: p95 of {len(pages)} pages", 1000 * percentile(pages, 95), 150, "ms")
    yield under(f"During it: a zone refresh starts, median of {len(starts)}", 1000 * median(starts), 200, "ms")
    yield Figure("During it: the slowest start", f"{1000 * max(starts):.0f} ms")


def measure_workers(_: Rig) -> Iterator[Figure]:
    for workers in (1, 2, 4):
        with running_rig(1, bulk_workers=workers, bulk_threads=THREADS) as rig, FleetProcess("slow") as fleet:
            rig.register(fleet)
            seconds = rig.time_task("/api/refresh")
            rig.check_exact(fleet)
            if not fleet.run(_kept_the_limits):
                raise WrongResult(f"{workers} workers exceeded a limit")
            rate = sum(fleet.call_counts().values()) / seconds
        yield Figure(f"slow: {workers} x {THREADS} threads", f"{seconds:.1f} s, {rate:.0f} calls/s, within the limits")


def measure_idle(rig: Rig) -> Iterator[Figure]:
    with rig.synced("small"):
        # What follows a refresh, such as the findings, is not idling.
        time.sleep(15)
        before = cpu_seconds(rig.stack.processes.values())
        time.sleep(IDLE_SECONDS)
        used = cpu_seconds(rig.stack.processes.values()) - before
    yield under("Idle: all processes, with both databases", 100 * used / IDLE_SECONDS, 15, "% of a core")


def _kept_the_limits(fleet: Fleet) -> bool:
    limits = Settings()
    most = {"dns": limits.dns_record_concurrency, "dhcp": limits.dhcp_scope_concurrency}
    each = all(agent.peak_in_flight <= most[agent.role] for agent in fleet.agents.values())
    return each and fleet.peak_busy <= limits.runtime_sync_concurrency


SECTIONS = {"busy": measure_busy, "workers": measure_workers, "idle": measure_idle}
