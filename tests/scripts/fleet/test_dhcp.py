import json

import pytest

from scripts.fleet import Fault, Lease

DETAILS = "GET /dhcp/scopes/10.0.0.0/details"
PRINTER = {"scopeId": "10.0.0.0", "ip": "10.0.0.60", "mac": "02-00-5E-00-00-02", "name": "printer"}


def test_a_reservation_is_listed_among_the_leases(dhcp, data):
    leases = data(dhcp(), DETAILS)["leases"]
    assert [(row["ip"], row["state"], row["expiresAt"]) for row in leases] == [
        ("10.0.0.50", "Active", "2099-01-01T08:00:00.0000000+08:00"),
        ("10.0.0.60", "ReservedInactive", ""),
    ]


def test_legacy_agents_cut_long_client_ids_and_drop_short_ones(dhcp, data):
    agent = dhcp(legacy=True)
    leases = [Lease("10.0.0.2", "ab" * 9), Lease("10.0.0.3", "0300000a"), Lease("10.0.0.4", "cd" * 6, expires=None)]
    agent.put_scope("10.0.0.0/24", leases=leases)
    assert [(row["mac"], row["state"], row["expiresAt"]) for row in data(agent, DETAILS)["leases"]] == [
        ("ab" * 6, "D", ""),
        ("cd" * 6, "ReservedActive", "never"),
    ]


def test_legacy_agents_send_control_characters_raw(dhcp, call):
    agent, hostname = dhcp(legacy=True), "a\x00\x08\n\\u0001"
    agent.put_scope("10.0.0.0/24", leases=[Lease("10.0.0.2", "ab" * 6, hostname)])
    content = call(agent, DETAILS).content
    assert b'"a\x00\x08\\n' in content
    assert json.loads(content, strict=False)["data"]["leases"][0]["hostname"] == hostname


def test_reading_one_legacy_scope_hides_the_reservations_of_the_others(dhcp, data):
    agent = dhcp(legacy=True)
    data(agent, "GET /dhcp/scopes/10.0.1.0")
    assert data(agent, DETAILS)["reservations"] == []
    data(agent, "POST /dhcp/cache/clear")
    assert len(data(agent, DETAILS)["reservations"]) == 1


def test_a_new_legacy_exclusion_shows_only_after_the_next_dump(dhcp, data):
    agent = dhcp(legacy=True)
    data(agent, "GET /dhcp/scopes")
    data(agent, "POST /dhcp/exclusions", {"scopeId": "10.0.0.0", "startIp": "10.0.0.5", "endIp": "10.0.0.9"})
    assert data(agent, DETAILS)["exclusions"] == []
    data(agent, "GET /dhcp/scopes")
    assert len(data(agent, DETAILS)["exclusions"]) == 1


def test_a_failed_legacy_dump_gives_nothing_or_the_last_one_with_default_durations(dhcp, data):
    agent = dhcp(legacy=True)
    agent.change_scope("10.0.0.0", lease_seconds=60)
    agent.fail(Fault.TOOL_FAILS, times=1)
    assert data(agent, "GET /dhcp/scopes") == []
    assert data(agent, "GET /dhcp/scopes")[0]["leaseDurationSeconds"] == 60
    agent.fail(Fault.TOOL_FAILS, times=1)
    assert data(agent, "GET /dhcp/scopes")[0]["leaseDurationSeconds"] == 86400


@pytest.mark.parametrize(("legacy", "stored"), [(False, "02005e000002"), (True, "02005e000099")])
def test_a_new_mac_is_echoed_by_all_agents_and_stored_by_legacy_ones(dhcp, data, legacy, stored):
    agent = dhcp(legacy)
    echo = data(agent, "POST /dhcp/reservations/update", {"old": PRINTER, "new": PRINTER | {"mac": "02005e000099"}})
    assert echo["mac"] == "02005e000099"
    assert [reservation.mac for reservation in agent.scope("10.0.0.0").reservations] == [stored]


def test_a_failed_legacy_update_loses_the_reservation(dhcp, call):
    agent = dhcp(legacy=True)
    reply = call(agent, "POST /dhcp/reservations/update", {"old": PRINTER, "new": PRINTER | {"ip": "10.9.9.9"}})
    assert reply.status_code == 500
    assert agent.scope("10.0.0.0").reservations == ()


def test_a_scope_update_can_apply_in_part(dhcp, call):
    agent = dhcp()
    body = {"name": "Lab", "defaultGateway": "10.0.0.1", "startRange": "10.9.0.1", "endRange": "10.9.0.9"}
    assert call(agent, "PUT /dhcp/scopes/10.0.0.0", body | {"changedFields": ["name", "range"]}).status_code == 500
    assert (agent.scope("10.0.0.0").name, agent.scope("10.0.0.0").start) == ("Lab", "10.0.0.2")


def test_missing_routes_answer_404_and_leave_the_others(dhcp, call):
    agent = dhcp()
    agent.missing = {"details", "probe"}
    lines = [DETAILS, "GET /dhcp/probe", "GET /dhcp/scopes/10.0.0.0/leases"]
    assert [call(agent, line).status_code for line in lines] == [404, 404, 200]
