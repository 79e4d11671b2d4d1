import re

from scripts.client import Client
from tests.support.waiting import eventually


def signed_in(demo):
    demo.wait_for("simulated servers has completed")
    url, password = re.search(r"running at (\S+).*password (\S+)", demo.output, re.DOTALL).groups()
    return Client(url).sign_in("admin", password)


def test_the_demo_keeps_changing_in_its_own_home_and_starts_twice(netledger, home, closed_port):
    real = {"DATABASE_URL": f"postgresql://127.0.0.1:{closed_port}/x", "REDIS_URL": f"redis://127.0.0.1:{closed_port}"}
    demo = netledger("up", "--demo", **real)
    with signed_in(demo) as client:

        def hosts():
            return {lease["hostname"] for lease in client.get("/api/state")["leases"]}

        first = hosts()
        assert first
        assert client.get("/api/addresses/10.10.1.20", at="last tuesday 10:30")["certainty"] == "observed"
        assert client.get("/api/changes", kind="lease", until="2 days ago")["total"] > 20
        eventually(lambda: hosts() != first)
        regions = client.get("/api/hosts/display")["run"]["regions"]
        assert [region["status"] for region in regions] == ["success", "success", "failed"]
        assert {host["status"] for host in client.get("/api/hosts")["items"]} == {"reporting"}
        servers = [server["id"] for server in client.get("/api/servers")["items"]]
    assert demo.end() == 0
    assert demo.output.splitlines()[-2:] == [
        "The first refresh of 4 simulated servers has completed. They keep changing.",
        "Netledger has stopped.",
    ]
    assert [path.name for path in home.iterdir()] == ["demo"]

    with signed_in(netledger("up", "--demo")) as client:
        assert [server["id"] for server in client.get("/api/servers")["items"]] == servers
