import pytest
import requests

from scripts.fleet import Lease, Record, Reservation


@pytest.fixture
def call():
    def call(agent, line, body=None, **options):
        method, path = line.split()
        headers = {"X-API-Key": agent.key, "Content-Type": "application/json; charset=utf-8"}
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, agent.url + path, json=body, **{"headers": headers, "timeout": 10} | options)

    return call


@pytest.fixture
def data(call):
    def data(*arguments):
        reply = call(*arguments)
        assert reply.status_code == 200, reply.text
        return reply.json(strict=False)["data"]

    return data


@pytest.fixture
def dns(fleet):
    def dns(legacy=False):
        agent = fleet.add_dns(f"dns{len(fleet.agents)}", legacy)
        agent.put_zone("corp.test", [Record("web", "A", "10.0.0.1", 300), Record("@", "MX", "10 web.corp.test.")])
        agent.put_zone("0.0.10.in-addr.arpa", [Record("1", "PTR", "web.corp.test.")])
        return agent

    return dns


@pytest.fixture
def dhcp(fleet):
    def dhcp(legacy=False):
        agent = fleet.add_dhcp(f"dhcp{len(fleet.agents)}", legacy)
        agent.put_scope(
            "10.0.0.0/24",
            leases=[Lease("10.0.0.50", "02005e000001", "pc1")],
            reservations=[Reservation("10.0.0.60", "02005e000002", "printer")],
        )
        agent.put_scope("10.0.1.0/24")
        return agent

    return dhcp
