"""A failed read is never an empty one."""

import pytest

from scripts.fleet import Fault, Record, Reservation

HOSTS = [Record(f"h{number}", "A", f"10.0.0.{number}") for number in range(20)]


def names(api, zone="corp.test"):
    return {record["name"] for record in api.records(zone)}


@pytest.mark.parametrize(("role", "route", "path"), [("dns", "zones", "dns/zones"), ("dhcp", "scopes", "dhcp/scopes")])
def test_an_empty_list_removes_nothing_until_it_is_accepted(api, request, role, route, path):
    agent = request.getfixturevalue(role)
    api.synced(agent)
    agent.fail(Fault.EMPTY, route=route)
    assert "accept the empty answer" in api.refresh()["payload"]["error"]
    assert [target["syncStatus"] for target in api.items(f"/api/{path}")] == ["failed"]
    assert api.run("/api/refresh", acceptEmpty=1)["status"] == "completed"
    assert api.items(f"/api/{path}") == []


def test_a_server_that_never_had_a_zone_may_list_none(api, fleet):
    api.synced(fleet.add_dns("new"))
    assert api.items("/api/dns/zones") == []


def test_a_zone_that_lost_its_soa_is_kept_until_that_is_accepted(api, dns):
    api.synced(dns)
    refresh = f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh"
    dns.fail(Fault.EMPTY, route="records")
    assert "SOA" in api.run(refresh)["payload"]["error"]
    assert "web" in names(api)
    assert api.run(refresh, acceptEmpty=1)["status"] == "completed"
    assert names(api) == set()


def test_a_scope_whose_leases_all_went_is_ordinary_but_one_garbled_reply_removes_none(api, fleet, dhcp):
    api.synced(dhcp)
    dhcp.fail(Fault.EMPTY, route="details", times=1)
    assert api.refresh()["status"] == "completed"
    api.assert_equals(fleet)
    dhcp.change_scope("10.0.0.0", leases=[])
    assert api.refresh()["status"] == "completed"
    assert api.in_scope("10.0.0.0", "leases") == []


def test_a_zone_deleted_between_the_list_and_its_read_is_removed_once_a_fresh_list_agrees(api, fleet, dns):
    dns.put_zone("doomed.test")
    api.synced(dns)
    gate = dns.hold(route="records", target="doomed.test")
    task = api.post("/api/refresh")
    assert gate.arrived.wait(30)
    dns.remove_zone("doomed.test")
    gate.release()
    assert api.wait_for(task)["status"] == "completed"
    api.assert_equals(fleet)


def test_a_legacy_zone_without_an_soa_always_fails(api, fleet):
    legacy = fleet.add_dns("old", legacy=True)
    legacy.put_zone("corp.test", HOSTS)
    api.synced(legacy)
    legacy.fail(Fault.TOOL_FAILS, route="records")
    assert "without an SOA" in api.run("/api/refresh", acceptEmpty=1)["payload"]["error"]
    assert len(names(api)) == 21


def test_a_legacy_removal_needs_a_second_read_that_agrees(api, fleet):
    legacy = fleet.add_dns("old", legacy=True)
    legacy.put_zone("corp.test", HOSTS)
    api.synced(legacy)
    legacy.fail(Fault.PARTIAL, route="records", times=1)
    api.refresh()
    assert len(names(api)) == 21

    legacy.change_zone("corp.test", remove=HOSTS[:1])
    fleet.forget_calls()
    api.refresh()
    assert [call.route for call in legacy.calls].count("records") == 2
    api.assert_equals(fleet)


def test_a_legacy_dhcp_agent_clears_its_cache_before_a_removal_is_believed(api, fleet):
    legacy = fleet.add_dhcp("old", legacy=True)
    legacy.put_scope("10.0.0.0/24", reservations=[Reservation("10.0.0.9", "02005e000009", "printer")])
    api.synced(legacy)
    legacy.change_scope("10.0.0.0", reservations=[], leases=[])
    fleet.forget_calls()
    api.refresh()
    paths = [call.path for call in legacy.calls]
    reads = [position for position, path in enumerate(paths) if path.endswith(("/leases", "/details"))]
    assert "/dhcp/cache/clear" in paths[reads[0] : reads[-1]]
    assert paths[-1] == "/dhcp/cache/clear"
    api.assert_equals(fleet)


@pytest.mark.parametrize(("removed", "warned"), [(6, 0), (7, 1)])
def test_removing_over_thirty_percent_is_applied_and_raises_a_notification(api, database, fleet, dns, removed, warned):
    dns.put_zone("corp.test", HOSTS)
    api.synced(dns)
    dns.change_zone("corp.test", remove=HOSTS[:removed])
    api.refresh()
    api.assert_equals(fleet)
    assert database.count("notifications") == warned


def test_an_older_read_never_overwrites_a_newer_one(api, fleet, dns):
    api.synced(dns)
    dns.change_zone("corp.test", add=[brief := Record("brief", "A", "10.0.0.8")])
    gate = dns.hold(route="records", moment="after", times=1)
    older = api.post(f"/api/dns/zones/{api.zone('corp.test')['id']}/refresh")
    assert gate.arrived.wait(30)
    dns.change_zone("corp.test", remove=[brief])
    assert api.refresh()["status"] == "completed"
    gate.release()
    assert api.wait_for(older)["status"] == "completed"
    api.assert_equals(fleet)
