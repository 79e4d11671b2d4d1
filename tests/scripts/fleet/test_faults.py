import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from scripts.fleet import Fault, Record
from tests.support.waiting import eventually

RECORDS = "GET /dns/zones/corp.test/records"
WEB = {"name": "web", "type": "A", "value": "10.0.0.1"}
UPDATE = {"zone": "corp.test", "update": {"old": WEB, "new": WEB | {"value": "10.0.0.2"}}}


@pytest.fixture
def pool(fleet):
    with ThreadPoolExecutor(4) as pool:
        yield pool
        fleet.close()


def addresses(agent):
    return [record.value for record in agent.zone("corp.test").records if record.type == "A"]


def test_only_health_answers_without_the_key(dns, call):
    agent = dns()
    assert [call(agent, line, headers={}).status_code for line in ("GET /health", RECORDS)] == [200, 401]


def test_a_fault_keeps_to_its_target_and_its_number_of_calls(dns, call):
    agent = dns()
    agent.fail(Fault.ERROR, target="Corp.Test", times=2)
    lines = ["GET /dns/zones", RECORDS, "GET /dns/zones/0.0.10.in-addr.arpa/records", RECORDS, RECORDS]
    assert [call(agent, line).status_code for line in lines] == [200, 500, 200, 500, 200]


def test_a_misspelled_route_is_refused(dns):
    with pytest.raises(ValueError, match="'record' is none of"):
        dns().fail(Fault.ERROR, route="record")


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Fault.OFFLINE, requests.ConnectionError),
        (Fault.HANG, requests.Timeout),
        (Fault.CUT_CONNECTION, requests.exceptions.ChunkedEncodingError),
        (Fault.CUT_JSON, requests.JSONDecodeError),
        (Fault.HTML, requests.JSONDecodeError),
        (Fault.BAD_GATEWAY, requests.JSONDecodeError),
    ],
)
def test_a_fault_breaks_calls_until_the_agent_is_healed(dns, call, data, fault, error):
    agent = dns()
    agent.fail(fault)
    with pytest.raises(error):
        call(agent, RECORDS, timeout=0.1 if fault is Fault.HANG else 10).json()
    agent.heal()
    assert len(data(agent, RECORDS)) == 4


@pytest.mark.parametrize(("fault", "size"), [(Fault.EMPTY, 0), (Fault.NULL, None), (Fault.PARTIAL, 1)])
def test_lists_can_be_spoiled(dhcp, data, fault, size):
    agent = dhcp()
    agent.fail(fault)
    leases = data(agent, "GET /dhcp/scopes/10.0.0.0/details")["leases"]
    assert (None if leases is None else len(leases)) == size


@pytest.mark.parametrize("fault", [Fault.DRIP_HEADERS, Fault.DRIP_BODY])
def test_a_dripped_reply_is_whole_in_the_end(dns, call, fault):
    agent = dns()
    agent.fail(fault, interval=0.0005)
    assert call(agent, "GET /health").json()["data"]["status"] == "ok"


@pytest.mark.parametrize("fault", [Fault.OVERSIZED, Fault.GZIP_BOMB])
def test_a_bloated_reply_is_valid_json_of_the_size_asked_for(dns, call, fault):
    agent = dns()
    agent.fail(fault, size=3_000_000)
    reply = call(agent, RECORDS)
    assert len(reply.content) >= 3_000_000
    assert reply.json()["success"]


def test_an_endless_reply_ends_when_the_client_leaves(dns, call):
    agent = dns()
    agent.fail(Fault.ENDLESS)
    with call(agent, RECORDS, stream=True) as reply:
        assert len(reply.raw.read(5_000_000)) == 5_000_000
    eventually(lambda: agent.in_flight == 0)


def test_a_redirect_leads_where_it_was_told_to(dns, call):
    agent, other = dns(), dns()
    agent.fail(Fault.REDIRECT, location=f"{other.url}/health")
    call(agent, RECORDS)
    assert [each.path for each in other.calls] == ["/health"]


@pytest.mark.parametrize(("moment", "seen"), [("before", "db"), ("after", "web")])
def test_a_gate_holds_a_call_before_or_after_it_reads(dns, data, pool, moment, seen):
    agent = dns()
    gate = agent.hold(route="records", moment=moment)
    reading = pool.submit(data, agent, RECORDS)
    assert gate.arrived.wait(10)
    agent.put_zone("corp.test", [Record("db", "A", "10.0.0.2")])
    gate.release()
    assert [row["name"] for row in reading.result() if row["type"] == "A"] == [seen]


def test_a_legacy_dns_agent_keeps_a_health_check_waiting_behind_a_read(fleet, dns, data, pool):
    agent, other = dns(legacy=True), dns()
    gate, health_gate = agent.hold(route="records"), agent.hold(route="health")
    pool.submit(data, agent, RECORDS)
    assert gate.arrived.wait(10)
    pool.submit(data, agent, "GET /health")
    eventually(lambda: agent.in_flight == 2)
    data(other, "GET /health")
    assert not health_gate.arrived.is_set()
    gate.release()
    assert health_gate.arrived.wait(10)
    assert (agent.peak_in_flight, other.peak_in_flight, fleet.peak_busy) == (2, 1, 2)


@pytest.mark.parametrize(("legacy", "left"), [(False, []), (True, ["10.0.0.2"])])
def test_hanging_up_kills_a_modern_write_midway_but_not_a_legacy_one(fleet, dns, legacy, left):
    agent = dns(legacy)
    gate = agent.hold(moment="midway")
    client = http.client.HTTPConnection("127.0.0.1", fleet.port)
    client.request("POST", f"/{agent.name}/dns/records/update", json.dumps(UPDATE), {"X-API-Key": agent.key})
    assert gate.arrived.wait(10)
    client.close()
    assert legacy or gate.abandoned.wait(10)
    gate.release()
    eventually(lambda: agent.in_flight == 0)
    assert addresses(agent) == left


@pytest.mark.parametrize(
    ("fault", "left"), [(Fault.ERROR, ["10.0.0.1"]), (Fault.MIDWAY, []), (Fault.ERROR_AFTER, ["10.0.0.2"])]
)
def test_a_failed_write_can_have_done_nothing_half_or_all(dns, call, fault, left):
    agent = dns()
    agent.fail(fault)
    assert call(agent, "POST /dns/records/update", UPDATE).status_code == 500
    assert addresses(agent) == left


def test_closing_the_fleet_ends_held_calls(fleet, dns, call, pool):
    agent = dns(legacy=True)
    gate = agent.hold()
    reading = pool.submit(call, agent, RECORDS)
    assert gate.arrived.wait(10)
    fleet.close()
    assert isinstance(reading.exception(), requests.ConnectionError)
