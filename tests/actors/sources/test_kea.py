"""Refreshes of a real Kea."""

import json
from contextlib import closing, contextmanager
from ipaddress import IPv4Address

import psutil
import pytest

from actors.sources import connect
from actors.sources.deadline import within
from actors.sources.http import Client, Reply
from actors.sources.kea.control import Control
from core.dhcp import Lease, Reservation
from core.errors import SourceFailure
from core.servers import DHCP, KEA, Endpoint
from tests.support.kea import PASSWORD, lease_line

OFFICE = {"id": 1, "subnet": "10.0.0.0/24", "pools": [{"pool": "10.0.0.10 - 10.0.0.99"}]}
MAC = "02:00:5e:00:00:01"


def registration(kea, **fields):
    return {"name": "kea1", "role": "DHCP", "kind": "Kea", "agentUrl": kea.url, "apiKey": kea.key} | fields


def synced(api, kea):
    server = api.post("/api/servers", registration(kea))
    assert (task := api.sync(server))["status"] == "completed", task
    return server


def fields(items, *names):
    return [tuple(item.get(name) for name in names) for item in items]


@contextmanager
def reading(kea):
    with closing(connect(Endpoint(DHCP, kea.url, kea.key, False, kind=KEA))) as source, within(120):
        yield source


def test_subnets_shared_networks_and_pools_become_scopes(api, kea):
    pools = ["10.0.0.200 - 10.0.0.210", "10.0.0.10 - 10.0.0.63", "10.0.0.64/26"]
    office = OFFICE | {
        "user-context": {"name": "办公室"},
        "comment": "Floor 2, C:\\u00e9",
        "pools": [{"pool": pool} for pool in pools],
        "option-data": [{"name": "routers", "data": "10.0.0.1, 10.0.0.2"}],
        "reservations": [
            {"hw-address": MAC, "ip-address": "10.0.0.5", "hostname": "printer", "comment": "Lobby"},
            {"client-id": "01:0a:0b", "ip-address": "10.0.0.6"},
            {"hw-address": "02:00:5e:00:00:02", "hostname": "no-address"},
        ],
    }
    campus = {
        "name": "campus",
        "valid-lifetime": 0xFFFFFFFF,
        "reservations-global": True,
        "option-data": [{"code": 3, "csv-format": False, "data": "0A010001"}],
        "subnet4": [{"id": 2, "subnet": "10.1.0.0/16"}],
    }
    everywhere = [{"hw-address": f"02:00:5e:00:01:0{net}", "ip-address": f"10.{net}.0.9"} for net in (0, 1, 2)]
    kea.configure({"valid-lifetime": 600, "subnet4": [office], "shared-networks": [campus], "reservations": everywhere})
    synced(api, kea)

    names = ("name", "description", "subnet", "defaultGateway", "startRange", "endRange", "leaseDurationSeconds")
    assert fields(api.items("/api/dhcp/scopes", sort="subnet"), *names) == [
        ("办公室", "Floor 2, C:\\u00e9", "10.0.0.0/24", "10.0.0.1", "10.0.0.10", "10.0.0.210", 600),
        ("campus 10.1.0.0/16", "", "10.1.0.0/16", "10.1.0.1", "", "", -1),
    ]
    assert fields(api.in_scope("10.0.0.0", "exclusions"), "startIp", "endIp") == [("10.0.0.128", "10.0.0.199")]
    assert fields(api.in_scope("10.0.0.0", "reservations"), "ip", "mac", "name", "description") == [
        ("10.0.0.5", "02005e000001", "printer", "Lobby"),
        ("10.0.0.6", "010a0b", "", ""),
    ]
    assert fields(api.in_scope("10.1.0.0", "reservations"), "ip") == [("10.1.0.9",)]
    assert PASSWORD not in str([api.get("/api/servers"), api.get("/api/audit")])
    assert psutil.Process(kea.dhcp.pids[0]).net_connections("inet") == []


def test_leases_keep_their_states_and_a_change_makes_history(api, database, kea):
    leases = [
        lease_line("10.0.0.10", MAC, hostname="pc1.corp.test."),
        lease_line("10.0.0.11", "", client_id="ff:01:02", hostname="bü<b>"),
        lease_line("10.0.0.12", "", state=1),
        lease_line("10.0.0.13", MAC, state=2, expires=1_700_000_000),
        lease_line("10.0.0.14", MAC, lifetime=0xFFFFFFFF, expires=1_700_000_000 + 0xFFFFFFFF),
    ]
    kea.configure({"subnet4": [OFFICE]}, leases)
    server = synced(api, kea)
    assert fields(api.in_scope("10.0.0.0", "leases"), "mac", "hostname", "state", "expired", "declined") == [
        ("02005e000001", "pc1.corp.test", "Active", False, False),
        ("ff0102", "bü<b>", "Active", False, False),
        ("", "", "Declined", False, True),
        ("02005e000001", "", "Expired", True, False),
        ("02005e000001", "", "Active", False, False),
    ]
    assert database.value("SELECT extract(epoch FROM expires_at) FROM leases WHERE ip = '10.0.0.10'") == 4_000_000_000

    kea.command("lease4-update", {"ip-address": "10.0.0.10", "hw-address": "02:00:5e:00:00:09", "hostname": "a\0b"})
    api.run(f"/api/dhcp/scopes/{api.scope('10.0.0.0')['id']}/refresh")
    assert fields(api.in_scope("10.0.0.0", "leases"), "mac", "hostname")[0] == ("02005e000009", "a\ufffdb")
    assert database.rows("SELECT hostname FROM leases_history") == [("pc1.corp.test",)]

    kea.configure({"subnet4": [OFFICE]})
    assert api.sync(server)["status"] == "completed"
    assert api.in_scope("10.0.0.0", "leases") == []


def test_a_subnet_that_was_removed_goes_on_its_own_refresh(api, kea):
    kea.configure({"subnet4": [OFFICE, {"id": 2, "subnet": "10.1.0.0/24"}]})
    synced(api, kea)
    kea.configure({"subnet4": [OFFICE]})
    api.run(f"/api/dhcp/scopes/{api.scope('10.1.0.0')['id']}/refresh")
    assert fields(api.items("/api/dhcp/scopes"), "subnet") == [("10.0.0.0/24",)]


def test_each_failure_has_its_own_message_and_keeps_the_snapshot(api, kea):
    leases = [lease_line("10.0.0.10", MAC)]
    kea.configure({"subnet4": [OFFICE]}, leases)
    server = synced(api, kea)

    def fails_with(words, key=kea.key):
        api.put(f"/api/servers/{server['id']}", {"apiKey": key})
        assert words in api.post("/api/servers/probe", registration(kea, apiKey=key))["detail"]
        assert words in api.sync(server)["payload"]["error"]
        assert len(api.in_scope("10.0.0.0", "leases")) == 1

    fails_with("refused the login", key="netledger:wrong")
    kea.configure({"subnet4": [OFFICE], "hooks-libraries": []}, leases)
    fails_with("without its lease_cmds hook")
    kea.dhcp.kill()
    fails_with("likely to be offline")
    assert "is not Kea's" in api.post("/api/servers/probe", registration(kea, agentUrl=f"{api.url}/api/none"))["detail"]


def test_overlapping_subnets_each_get_their_own_leases(kea):
    subnets = [OFFICE, {"id": 2, "subnet": "10.0.0.1/24"}]
    leases = [lease_line("10.0.0.10", MAC), lease_line("10.0.0.200", MAC, subnet=2)]
    kea.configure({"subnet4": subnets}, leases)
    with reading(kea) as source:
        held = {scope.key: [row.ip for row in source.read(scope.key).rows[Lease]] for scope in source.list_targets()}
    assert held == {"10.0.0.0": ["10.0.0.10"], "10.0.0.0#2": ["10.0.0.200"]}


def test_reading_every_scope_fetches_each_lease_about_once(kea, monkeypatch):
    sizes = dict.fromkeys(range(1, 41), 3) | {7: 0, 8: 32, 20: 6000}
    addresses = {net: [str(IPv4Address(f"10.{net}.0.0") + n) for n in range(size)] for net, size in sizes.items()}
    addresses[9].append("10.9.255.255")
    kea.configure(
        {"subnet4": [{"id": net, "subnet": f"10.{net}.0.0/16"} for net in sizes]},
        [lease_line(ip, MAC, subnet=net) for net, listed in addresses.items() for ip in listed],
    )
    replies, command = [], Control.command

    def recorded(self, name, *arguments):
        replies.append((name, command(self, name, *arguments)))
        return replies[-1][1]

    monkeypatch.setattr(Control, "command", recorded)
    with reading(kea) as source:
        held = [[row.ip for row in source.read(scope.key).rows[Lease]] for scope in source.list_targets()]
    assert held == list(addresses.values())
    assert [name for name, _ in replies].count("config-get") == 1
    assert sum(len(page.leases) for _, page in replies[1:]) < 1.5 * sum(sizes.values())


def answering(monkeypatch, answer):
    """In place of a Kea, for what Debian's cannot be made to say."""

    @contextmanager
    def call(self, method, path, body, content_type):
        request = json.loads(body)
        yield Reply(
            200, content_type, iter([json.dumps([answer(request["command"], request.get("arguments"))]).encode()])
        )

    monkeypatch.setattr(Client, "call", call)


@pytest.mark.parametrize("has_hook", [True, False])
def test_reservations_in_a_database_are_read_by_pages_or_missed_aloud(kea, monkeypatch, has_hook):
    def answer(command, arguments):
        if command == "config-get":
            return {"result": 0, "arguments": {"Dhcp4": {"subnet4": [OFFICE], "hosts-databases": [{"type": "mysql"}]}}}
        if command == "lease4-get-page":
            return {"result": 3, "arguments": {"leases": []}}
        if not has_hook:
            return {"result": 2, "text": "not supported"}
        if arguments["subnet-id"] != 1 or (number := arguments.get("from", 0) + 1) > 2:
            return {"result": 3, "arguments": {"hosts": []}}
        hosts = [{"hw-address": MAC, "ip-address": f"10.0.0.{number}"}]
        return {"result": 0, "arguments": {"hosts": hosts, "next": {"from": number, "source-index": 1}}}

    answering(monkeypatch, answer)
    with reading(kea) as source:
        if has_hook:
            assert [row.ip for row in source.read("10.0.0.0").rows[Reservation]] == ["10.0.0.1", "10.0.0.2"]
        else:
            with pytest.raises(SourceFailure, match="kea_no_host_hook"):
                source.read("10.0.0.0")


@pytest.mark.parametrize(
    "arguments",
    [
        None,
        {"count": 0},
        {"leases": [{"ip-address": "10.0.0.10", "subnet-id": 1, "cltt": 1, "valid-lft": 1}] * 2},
        {"leases": [{"ip-address": "10.0.0.10", "subnet-id": 1, "cltt": 10**18, "valid-lft": 1}]},
    ],
)
def test_a_malformed_page_is_not_an_empty_one(kea, monkeypatch, arguments):
    replies = {"config-get": {"Dhcp4": {"subnet4": [OFFICE]}}, "lease4-get-page": arguments}
    answering(monkeypatch, lambda command, _: {"result": 0, "arguments": replies[command]})
    with reading(kea) as source, pytest.raises(SourceFailure, match="kea_malformed"):
        source.read("10.0.0.0")


def test_an_edit_is_refused_with_the_reason(api, kea):
    kea.configure({"subnet4": [OFFICE]})
    synced(api, kea)
    exclusion = {"scopeId": api.scope("10.0.0.0")["id"], "startIp": "10.0.0.20", "endIp": "10.0.0.21"}
    response = api.send("POST", "/api/dhcp/exclusions", json=exclusion)
    assert 400 <= response.status_code < 500
    assert "only reads Kea" in response.json()["message"]
