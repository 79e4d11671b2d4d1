from scripts.bench.exact import differences
from scripts.client import Client, registration

PASSWORD = "correct horse battery"


class Api(Client):
    def register(self, agent, **fields):
        """Add a simulated agent, and return the server."""
        return self.post("/api/servers", registration(agent) | fields)

    def run(self, path, **query):
        """Start a task, and return it once it has ended."""
        return self.wait_for(self.post(path, **query))

    def sync(self, server):
        return self.run(f"/api/servers/{server['id']}/sync")

    def synced(self, agent, **fields):
        """Add a simulated agent and read it whole. Returns the server."""
        server = self.register(agent, **fields)
        task = self.sync(server)
        assert task["status"] == "completed", task
        return server

    def refusal(self, method, path, body=None, **options):
        """The status and the error code."""
        response = self.send(method, path, json=body, **options)
        return response.status_code, response.json().get("error")

    def items(self, path, **query):
        return self.get(path, pageSize=1000, **query)["items"]

    def zone(self, name, **query):
        (zone,) = (zone for zone in self.items("/api/dns/zones", **query) if zone["name"] == name)
        return zone

    def records(self, zone_name, **query):
        return self.items(f"/api/dns/zones/{self.zone(zone_name)['id']}/records", **query)

    def scope(self, address, **query):
        (scope,) = (scope for scope in self.items("/api/dhcp/scopes", **query) if scope["externalId"] == address)
        return scope

    def in_scope(self, address, kind, **query):
        return self.items(f"/api/dhcp/scopes/{self.scope(address)['id']}/{kind}", **query)

    def assert_equals(self, fleet):
        """The whole snapshot is what the fleet's agents list."""
        wrong = differences(self.get("/api/state"), fleet.listed())
        assert not wrong, wrong
