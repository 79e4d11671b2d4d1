from tests.support.waiting import eventually


class Hosts:
    """The host routes, as an admin uses them. No schedule starts a run while a test is at work."""

    def __init__(self, api, fleet):
        self.api = api
        self.fleet = fleet
        api.put("/api/hosts/config", {"auto_sync_enabled": False, "collect_interval_minutes": 1439})

    def add(self, name, *series, at=None, **fields):
        """A simulated region with these series, registered. Its `id` and `path` are Netledger's."""
        region = self.fleet.add_region(name)
        region.push(series, at)
        region.id = self.api.post("/api/regions", {"name": name, "sourceUrl": region.url, **fields})["id"]
        region.path = f"/api/regions/{region.id}"
        return region

    def start(self, run_type="collect"):
        return self.api.post(f"/api/hosts/{run_type}")

    def finished(self, run):
        return eventually(lambda: (now := self.api.get(f"/api/hosts/runs/{run['id']}"))["finished_at"] and now)

    def collect(self):
        return self.api.run_hosts("collect")

    def sync(self):
        return self.api.run_hosts("sync")

    def configure(self, **settings):
        return self.api.put("/api/hosts/config", settings)

    def expect(self, region, *hosts):
        listed = [{"ip": host} if isinstance(host, str) else host for host in hosts]
        return self.api.put(f"{region.path}/hosts", {"hosts": listed})

    def display(self):
        return self.api.get("/api/hosts/display")

    def page(self, **query):
        return self.api.get("/api/hosts/display/rows", run_id=self.display()["run"]["id"], **query)

    def rows(self, **query):
        return self.page(page_size=100, **query)["data"]

    def by_address(self, **query):
        return {host["ip_addr"]: host for host in self.api.items("/api/hosts", **query)}

    def processes(self, address):
        return self.api.items(f"/api/hosts/{self.by_address()[address]['id']}/processes")


def verdicts(run):
    return {region["region_name"]: (region["status"], region["reason_code"]) for region in run["regions"]}


def counts(run, *names):
    return tuple(run["message"][name] for name in names)


def process(pid, name="java", **labels):
    return {"pid": str(pid), "name": name, **labels}
