"""What users and the network do all through the fault run, and what they were told."""

import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from random import Random

import requests

from scripts.client import ApiError
from scripts.fleet import Lease, Record, round_of
from tests.support.api import Api

EDITED_ZONE = "edits.test"
EDITED_SCOPE = "10.200.0.0"
HOSTS = 3


def build(fleet):
    for number, legacy in enumerate([False, False, True]):
        agent = fleet.add_dns(f"dns{number}", legacy)
        agent.put_zone(EDITED_ZONE)
        for zone in range(8):
            agent.put_zone(f"z{zone}.test", [Record("h0", "A", f"10.{number}.{zone}.1")])
    for number, legacy in enumerate([False, True]):
        agent = fleet.add_dhcp(f"dhcp{number}", legacy)
        agent.put_scope(f"{EDITED_SCOPE}/16")
        for scope in range(8):
            agent.put_scope(f"10.100.{scope}.0/24")
    for agent in fleet.agents.values():
        agent.latency = 0.04
    for name in ("east", "west"):
        fleet.add_region(name)


class Workload:
    """Each edited row has a name of its own, is created once, and is then perhaps updated or deleted once."""

    def __init__(self, api, fleet, seed):
        self.api, self.fleet, self.seed = api, fleet, seed
        self.confirmed = set()  # the ids of the edits that were answered with success
        self.errors = []
        self.batches = {}  # by run id, its rows each time that they were shown
        self._numbers = itertools.count(1)
        self._over = threading.Event()
        self._servers = {agent.name: api.synced(agent)["id"] for agent in fleet.agents.values()}
        for region in fleet.regions.values():
            api.post("/api/regions", {"name": region.name, "sourceUrl": region.url})

    @contextmanager
    def going_on(self):
        habits = {self._refresh: 1.5, self._edit: 0.1, self._reserve: 0.2, self._collect: 0.7, self._drift: 0.1}
        with ThreadPoolExecutor(len(habits)) as pool:
            threads = [pool.submit(self._repeat, *habit) for habit in habits.items()]
            try:
                yield
            finally:
                self._over.set()
        for thread in threads:
            thread.result()

    def _repeat(self, habit, pause):
        random = Random(f"{self.seed} {habit.__name__}")
        with Api(self.api.url, self.api.token) as api:
            while not self._over.wait(random.uniform(0, 2 * pause)):
                try:
                    with suppress(requests.ConnectionError):
                        habit(api, random)
                except ApiError as error:
                    if error.status not in (404, 409, 502, 503, 504):
                        self.errors.append(str(error))

    def _refresh(self, api, random):
        if random.random() < 0.4:
            api.post(f"/api/dns/zones/{random.choice(api.items('/api/dns/zones'))['id']}/refresh")
        elif (task := api.post("/api/refresh")) and random.random() < 0.1:
            api.post(f"/api/refresh/tasks/{task['id']}/cancel")

    def _edit(self, api, random):
        zone = api.zone(EDITED_ZONE, serverId=self._servers[f"dns{random.randrange(3)}"])
        record = {"zoneId": zone["id"], "name": f"row{next(self._numbers)}", "type": "A", "value": "10.9.0.1"}
        self._live(api, random, "/api/dns/records", record, {"value": "10.9.0.2"})

    def _reserve(self, api, random):
        scope = api.scope(EDITED_SCOPE, serverId=self._servers[f"dhcp{random.randrange(2)}"])
        number = next(self._numbers)
        place = {"scopeId": scope["id"], "ip": f"10.200.{1 + number // 250}.{1 + number % 250}"}
        reservation = place | {"mac": f"02{number:010x}", "name": f"row{number}", "description": "first"}
        self._live(api, random, "/api/dhcp/reservations", reservation, {"description": "second"})

    def _live(self, api, random, path, row, change):
        created = api.post(path, row)
        self.confirmed.add(int(created["editId"]))
        method, body = random.choice([("PUT", change), ("DELETE", None)])
        self.confirmed.add(int(api.call(method, f"{path}/{created['id']}", body)["editId"]))

    def _collect(self, api, random):
        number = next(self._numbers)
        processes = [{"pid": str(pid), "name": f"round{number}"} for pid in range(2)]
        for region in self.fleet.regions.values():
            shared = {"collection_result_id": str(number)}
            region.push(
                s for n in range(HOSTS) for s in round_of(f"10.8.0.{n + 1}", f"round{number}", processes, **shared)
            )
        if run := api.get("/api/hosts/display")["run"]:
            page = api.send("GET", "/api/hosts/display/rows", params={"run_id": run["id"], "page_size": 100})
            if page.ok:
                self.batches.setdefault(run["id"], []).append(page.json()["data"])
        api.post("/api/hosts/collect")

    def _drift(self, api, random):
        number = next(self._numbers)
        agent = random.choice(list(self.fleet.agents.values()))
        place = random.randrange(8)
        if agent.role == "dns":
            agent.put_zone(f"z{place}.test", [Record(f"h{n}", "A", "10.7.0.1") for n in random.sample(range(9), 5)])
        else:
            agent.put_scope(f"10.100.{place}.0/24", leases=[Lease(f"10.100.{place}.9", f"02{number:010x}", "pc")])


def row_named_in(call):
    """The edited row that a write is about. A reservation's deletion has only its address."""
    sent = f"{call.path} {call.body}"
    if name := re.search(r"row\d+", sent):
        return name[0]
    high, low = re.search(r"10\.200\.([1-9]\d*)\.(\d+)", sent).groups()
    return f"row{(int(high) - 1) * 250 + int(low) - 1}"
