import re

import pytest

from scripts.fleet import BODY_ROUTES, Fault, Record

QUERY = "POST /dns/records/query"
ZONE = {"zone": "corp.test"}
WEB = {"name": "web", "type": "A", "value": "10.0.0.1"}


def update(old, **changes):
    return "POST /dns/records/update", ZONE | {"update": {"old": old, "new": old | changes}}


def values(agent, type, zone="corp.test"):
    return {record.value for record in agent.zone(zone).records if record.type == type}


@pytest.mark.parametrize(("legacy", "offset"), [(False, r"\+08:00"), (True, "Z")])
def test_each_read_carries_its_own_time(dns, data, legacy, offset):
    agent = dns(legacy)
    times = {data(agent, QUERY, ZONE)[0]["updatedAt"] for _ in range(3)}
    assert len(times) == 3
    assert all(re.fullmatch(rf"[\d-]{{10}}T[\d:]{{8}}\.\d{{7}}{offset}", time) for time in times)


def test_a_change_shows_after_replies_were_prepared(fleet, dns, data):
    agent = dns()
    fleet.prepare()
    agent.put_zone("corp.test", [Record("db", "A", "10.0.0.2", 0)])
    rows = {(row["name"], row["type"], row["value"], row["ttl"]) for row in data(agent, QUERY, ZONE)}
    assert rows == agent.truth()["corp.test"]
    assert rows == {
        ("db", "A", "10.0.0.2", 0),
        ("@", "NS", "ns1.corp.test.", 3600),
        ("@", "SOA", "ns1.corp.test. hostmaster.corp.test. 2", 3600),
    }


def test_a_ptr_of_one_label_is_listed_as_an_address(dns):
    assert ("10.0.0.1.", "PTR", "web.corp.test.", 3600) in dns().listed()["0.0.10.in-addr.arpa"]


def test_legacy_agents_misread_aging_marks_and_hosts_named_like_a_type(dns):
    agent = dns(legacy=True)
    aged = [Record("app", "A", f"10.0.0.{host}", 600, aging=True) for host in (1, 2)]
    agent.put_zone("corp.test", [*aged, Record("lab", "A", "10.0.0.3"), Record("mx", "A", "10.0.0.4", 60)])
    assert {row for row in agent.listed()["corp.test"] if row[0] != "@"} == {
        ("app", "A", "10.0.0.1", 600),
        ("[Aging:3734410]", "A", "10.0.0.2", 600),
        ("lab", "A", "10.0.0.3", 3600),
        ("lab", "MX", "60 A 10.0.0.4", 3600),
    }


def test_an_unreadable_zone_is_an_error_on_modern_agents_and_empty_on_legacy_ones(dns, call, data):
    modern, legacy = dns(), dns(legacy=True)
    assert call(modern, QUERY, {"zone": "gone.test"}).status_code == 500
    assert data(legacy, QUERY, {"zone": "gone.test"}) == []
    legacy.fail(Fault.TOOL_FAILS)
    assert data(legacy, QUERY, ZONE) == []


def test_older_agents_answer_only_on_path_routes(dns, call, data):
    old, without_parser = dns(), dns(legacy=True)
    old.missing = {BODY_ROUTES}
    without_parser.parses_bodies = False
    assert call(old, QUERY, ZONE).text == "404 page not found\n"
    assert "System.Web.Extensions" in call(without_parser, QUERY, ZONE).json()["error"]["message"]
    for agent in (old, without_parser):
        assert len(data(agent, "GET /dns/zones/corp.test/records")) == 4


@pytest.mark.parametrize(("legacy", "left"), [(False, set()), (True, {"10.0.0.1"})])
def test_deleting_a_stale_value_hits_the_only_namesake_on_modern_agents(dns, data, legacy, left):
    agent = dns(legacy)
    assert data(agent, "POST /dns/records/delete", ZONE | {"record": WEB | {"value": "10.9.9.9"}}) == {"deleted": True}
    assert values(agent, "A") == left


def test_updating_an_srv_record_on_a_modern_agent_loses_it(dns, call):
    agent = dns()
    agent.change_zone("corp.test", add=[Record("_ldap._tcp", "SRV", "0 100 389 web.corp.test.")])
    old = {"name": "_ldap._tcp", "type": "SRV", "value": "0 100 389 web.corp.test."}
    assert call(agent, *update(old, value="0 50 389 web.corp.test.")).status_code == 500
    assert values(agent, "SRV") == set()


def test_creating_an_existing_record_on_a_legacy_agent_gives_invalid_json(dns, call):
    reply = call(dns(legacy=True), "POST /dns/records/create", ZONE | {"record": WEB})
    assert (reply.status_code, reply.text[:24]) == (200, '{"success":true,"data":,')


def test_a_legacy_update_to_a_value_that_exists_changes_nothing(dns, data):
    agent = dns(legacy=True)
    agent.change_zone("corp.test", add=[Record("web", "A", "10.0.0.2")])
    assert data(agent, *update(WEB, value="10.0.0.2")) == {"created": True}
    assert values(agent, "A") == {"10.0.0.1", "10.0.0.2"}


@pytest.mark.parametrize("legacy", [False, True])
def test_the_ptr_follows_an_address_record_that_asks_for_it(dns, data, legacy):
    agent = dns(legacy)
    data(agent, *update(WEB | {"createPtr": True}, value="10.0.0.7"))
    assert [row.name for row in agent.zone("0.0.10.in-addr.arpa").records if row.type == "PTR"] == ["7"]


def test_a_modern_agent_creates_the_mirror_image_of_a_reverse_zone(dns, call):
    agent = dns()
    assert call(agent, "POST /dns/zones", {"name": "2.0.192.in-addr.arpa", "reverse": True}).status_code == 500
    assert "192.0.2.in-addr.arpa" in agent.zones


def test_curly_quotes_sent_to_a_modern_agent_are_noted_as_an_injection(dns, call):
    agent = dns()
    call(agent, "POST /dns/records/create", ZONE | {"record": {"name": "note", "type": "TXT", "value": "it\u2019s"}})
    assert [injection.route for injection in agent.injections] == ["create_record"]


def test_a_legacy_agent_reads_a_body_without_a_charset_as_ansi(dns, call):
    agent = dns(legacy=True)
    body = '{"name": "note", "type": "TXT", "value": "ü"}'.encode()
    call(agent, "POST /dns/zones/corp.test/records", data=body, headers={"X-API-Key": agent.key})
    assert values(agent, "TXT") == {"Ã¼"}


def test_a_legacy_batch_updates_adds_and_deletes(dns, data):
    agent = dns(legacy=True)
    batch = {
        "update": [{"old": WEB, "new": WEB | {"value": "10.0.0.2"}}],
        "add": [WEB | {"value": "10.0.0.3"}],
        "delete": [{"name": "@", "type": "MX", "value": "10 web.corp.test"}],
    }
    data(agent, "POST /dns/zones/corp.test/records/batch", batch)
    assert (values(agent, "A"), values(agent, "MX")) == ({"10.0.0.2", "10.0.0.3"}, set())


def test_unknown_types_and_non_ascii_names_are_listed_as_the_agent_is_set_up(dns, data):
    agent = dns()
    agent.put_zone("corp.test", [Record("old", "DNAME", "new.test."), Record("打印", "A", "10.0.0.2")])
    assert {row["name"] for row in data(agent, QUERY, ZONE)} == {"@", "打印"}
    agent.lists_all_types = agent.localized = True
    assert {row["name"] for row in data(agent, QUERY, ZONE)} == {"@", "old", "\ufffd\ufffd"}
