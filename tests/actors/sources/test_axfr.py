"""Refreshes of a real BIND."""

import time
from unittest import mock

import dns.message
import dns.rdatatype
import pytest

from actors.sources.axfr.wire import Reply
from tests.support.bind import dig, nsupdate, registration
from tests.support.dns_relay import framed
from tests.support.waiting import eventually

ZONE = "corp.test"
# Several messages' worth.
MANY = [f"host-{number} A 10.0.{number // 250}.{number % 250}" for number in range(3000)]


def synced(api, bind, *zones, **fields):
    bind.start()
    server = api.post("/api/servers", registration(bind, *zones, **fields))
    assert (task := api.sync(server))["status"] == "completed", task
    return server


def rows(api, zone=ZONE):
    listed = {(each["name"], each["type"], each["value"], each["ttl"]) for each in api.records(zone)}
    return {row for row in listed if row[:2] not in (("@", "SOA"), ("@", "NS"))}


def test_every_type_of_record_is_stored_in_the_shape_of_an_agent(api, bind):
    key = "k" * 255
    spellings = {
        "Web 0 A 192.0.2.7": ("Web", "A", "192.0.2.7", 0),
        "v6 AAAA 2001:0DB8:0::1": ("v6", "AAAA", "2001:db8::1", 3600),
        "*.apps CNAME v6": ("*.apps", "CNAME", "v6.corp.test.", 3600),
        "@ MX 10 v6": ("@", "MX", "10 v6.corp.test.", 3600),
        "nomail MX 0 .": ("nomail", "MX", "0 .", 3600),
        "_ldap._tcp SRV 0 100 389 v6": ("_ldap._tcp", "SRV", "0 100 389 v6.corp.test.", 3600),
        'txt TXT "say \\"hi\\"" "你好"': ("txt", "TXT", 'say "hi" 你好', 3600),
        'case TXT "a"': ("case", "TXT", "a", 3600),
        'case TXT "A"': ("case", "TXT", "A", 3600),
        f'dkim TXT "{key}" "{key}" "end"': ("dkim", "TXT", f"{key}{key}end", 3600),
        'raw TXT "a\\000\\255\\010b"': ("raw", "TXT", "a\\000\\255\nb", 3600),
        "bücher A 192.0.2.8": ("bücher", "A", "192.0.2.8", 3600),
        "a\\.b\\000 A 192.0.2.9": ("a\\046b\\000", "A", "192.0.2.9", 3600),
        "old DNAME new.test.": ("old", "DNAME", "new.test.", 3600),
        '@ CAA 0 issue "ca.test"': ("@", "CAA", '0 issue "ca.test"', 3600),
        "odd TYPE65280 \\# 2 abcd": ("odd", "TYPE65280", "\\# 2 abcd", 3600),
        "sub NS ns.sub": ("sub", "NS", "ns.sub.corp.test.", 3600),
        "ns.sub A 192.0.2.53": ("ns.sub", "A", "192.0.2.53", 3600),
    }
    reverse = {
        "2.0.192.in-addr.arpa": ("7", "192.0.2.7."),
        "0/26.3.0.192.in-addr.arpa": ("5", "192.0.3.0/26.5."),
        "0.10.in-addr.arpa": ("7.2", "7.2"),
    }
    bind.put_zone(ZONE, spellings)
    for zone, (label, _) in reverse.items():
        bind.put_zone(zone, [f"{label} PTR web.corp.test."])
    server = synced(api, bind, "Corp.Test.", *reverse)

    assert (server["kind"], server["hasApiKey"]) == ("axfr", True)
    assert rows(api) == set(spellings.values())
    for zone, (_, name) in reverse.items():
        assert rows(api, zone) == {(name, "PTR", "web.corp.test.", 3600)}
        assert api.zone(zone)["reverse"]
    assert [each["name"] for each in api.records(ZONE) if each["createPtr"]] == ["Web"]
    assert [each["value"] for each in api.records(ZONE, q="büch")] == ["192.0.2.8"]
    assert bind.secret not in str([api.get("/api/servers"), api.get("/api/audit")])


def test_a_zone_is_transferred_again_only_once_its_serial_has_changed(api, database, bind, relay):
    bind.put_zone(ZONE, ["web A 192.0.2.7"])
    server = synced(api, bind, ZONE, agentUrl=relay.url)
    read_at = database.value("SELECT read_at FROM targets")

    assert api.sync(server)["status"] == "completed"
    assert relay.asked.count("AXFR") == 1
    assert database.value("SELECT read_at FROM targets") > read_at

    nsupdate(bind, ZONE, delete=[("web",)], add=[("web", 60, "A", "192.0.2.8")])
    api.sync(server)
    assert rows(api) == {("web", "A", "192.0.2.8", 60)}
    assert database.rows("SELECT type, value FROM records_history") == [("A", "192.0.2.7")]


@pytest.mark.parametrize("occasion", ["by hand", "a day later"])
def test_a_change_under_the_same_serial_is_found(api, database, bind, occasion):
    bind.put_zone(ZONE, ["web A 192.0.2.7"])
    server = synced(api, bind, ZONE)
    bind.put_zone(ZONE, ["web A 192.0.2.8"])
    bind.kill()
    bind.start()
    api.sync(server)
    assert rows(api) == {("web", "A", "192.0.2.7", 3600)}

    if occasion == "by hand":
        api.run(f"/api/dns/zones/{api.zone(ZONE)['id']}/refresh")
        # The skipped read between the two transfers proved nothing, so history must not lean on it.
        assert database.value("SELECT sum(cardinality(times)) FROM target_reads") == 2
    else:
        database.rows("UPDATE targets SET marked_at = marked_at - interval '23 hours 59 minutes'")
        api.sync(server)
    assert rows(api) == {("web", "A", "192.0.2.8", 3600)}


def test_signing_a_zone_again_makes_no_history(api, database, bind):
    policy = "allow-transfer { key netledger; }; allow-update { key netledger; }; dnssec-policy default;"
    bind.put_zone(ZONE, ["web A 192.0.2.7"], policy)
    bind.start()

    def signatures():
        return {row for row in dig(bind, ZONE) if row[1] == "RRSIG" and row[0] == "web"}

    before = eventually(lambda: len(signatures()) == 2 and signatures())
    server = synced(api, bind, ZONE)
    nsupdate(bind, ZONE, delete=[("web", "A")])
    nsupdate(bind, ZONE, add=[("web", 3600, "A", "192.0.2.7")])
    assert signatures() != before
    assert api.sync(server)["status"] == "completed"
    assert {each["type"] for each in api.records(ZONE)} == {"SOA", "NS", "A", "DNSKEY"}
    assert database.count("records_history") == 0


def signed_an_hour_ago(bind):
    def on_request(asked, wire):
        request = dns.message.from_wire(wire, keyring=False)
        request.use_tsig(bind.tsig)
        with mock.patch("dns.renderer.time") as one, mock.patch("dns.message.time") as other:
            one.time.return_value = other.time.return_value = time.time() - 3600
            return request.to_wire()

    return on_request


def without_the_last_signature(number, wire):
    message = dns.message.from_wire(wire, keyring=False, one_rr_per_rrset=True)
    if number and message.answer[-1].rdtype == dns.rdatatype.SOA:
        wire = wire[:10] + b"\0\0" + wire[12 : Reply(wire).signature.start]
    return framed(wire)


def test_each_failure_has_its_own_message_and_keeps_the_snapshot(api, bind, relay):
    bind.put_zone(ZONE, MANY)
    server = synced(api, bind, ZONE, agentUrl=relay.url)
    nsupdate(bind, ZONE, delete=[("host-1",)])
    before = api.zone(ZONE)

    def fails_with(words, key=bind.key, **faults):
        vars(relay).update(faults)
        api.put(f"/api/servers/{server['id']}", {"apiKey": key})
        task, zone = api.sync(server), api.zone(ZONE)
        assert (task["status"], zone["syncStatus"]) == ("failed", "failed")
        assert words in task["payload"]["error"]
        assert words in zone["lastError"]
        assert (zone["recordCount"], zone["lastSyncedAt"]) == (3002, before["lastSyncedAt"])
        relay.heal()

    fails_with("no TSIG key with this name", key=f"other:{bind.secret}")
    fails_with("no TSIG key with this name and algorithm", key=f"hmac-md5:netledger:{bind.secret}")
    fails_with("secret is not the one", key="netledger:c2VjcmV0")
    fails_with("clock and Netledger's are 360", on_request=signed_an_hour_ago(bind))
    fails_with("stopped before its end", on_transfer=lambda number, wire: None if number else framed(wire))
    fails_with("not signed", on_transfer=lambda number, wire: framed(wire.replace(b"host-7", b"evil-7")))
    fails_with("not signed", on_transfer=without_the_last_signature)
    fails_with("not a well-formed", on_transfer=lambda number, wire: framed(wire[:-9]))

    assert api.sync(server)["status"] == "completed"
    assert api.zone(ZONE)["recordCount"] == 3001


def test_a_refused_or_unknown_zone_fails_alone(api, bind):
    for zone in (ZONE, "closed.test"):
        bind.put_zone(zone, ["web A 192.0.2.7"])
    server = synced(api, bind, ZONE, "closed.test")
    bind.put_zone("closed.test", [], options="", serial=2)
    bind.kill()
    bind.start()
    api.put(f"/api/servers/{server['id']}", {"zones": ["closed.test, corp.test", "a-typo.test"]})

    failed = {each["target"]: each["error"] for each in api.sync(server)["failedTargets"]}
    assert failed.keys() == {"closed.test", "a-typo.test"}
    assert "refused to transfer closed.test" in failed["closed.test"]
    assert "not authoritative for a-typo.test" in failed["a-typo.test"]
    assert rows(api, "closed.test") == rows(api) == {("web", "A", "192.0.2.7", 3600)}

    api.put(f"/api/servers/{server['id']}", {"zones": [ZONE]})
    assert api.sync(server)["status"] == "completed"
    assert [zone["name"] for zone in api.items("/api/dns/zones")] == [ZONE]


def test_a_connection_test_proves_the_right_to_transfer_without_a_transfer(api, bind, relay):
    bind.put_zone(ZONE, [])
    bind.put_zone("open.test", [], "allow-transfer { 127.0.0.1; };")
    bind.start()

    def probe(*zones, **fields):
        return api.post("/api/servers/probe", registration(bind, *zones, agentUrl=relay.url, **fields))

    assert probe("a-typo.test", ZONE) == probe("open.test", apiKey="") == {"status": "Online", "detail": ""}
    assert "refused to transfer" in probe(ZONE, apiKey="")["detail"]
    assert "AXFR" not in relay.asked
