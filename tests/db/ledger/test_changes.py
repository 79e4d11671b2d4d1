"""The change feed, and the trimming of history."""

import csv
import io

from core.dhcp import Reservation
from core.dns import Record
from core.ledger.changes import Change
from core.permissions import BUILTIN_ROLES
from db.app import transaction
from db.ledger import changes
from db.ledger.retention import trim_history
from scripts import fleet as simulated
from tests.support.history import Past, hour, lease, stamp


def web(last, ttl=300):
    return Record("web", "A", f"10.0.0.{last}", ttl)


def told(api, field, **query):
    """Oldest first, without first syncs."""
    entries = [entry for entry in api.items("/api/changes", **query) if entry["action"] != "first_sync"]
    return [tuple(entry[side] and entry[side][field] for side in ("before", "after")) for entry in entries[::-1]]


def test_a_first_sync_is_one_entry_and_a_zone_that_comes_or_goes_is_one(api, fleet):
    dns = fleet.add_dns("dc1")
    for name in ("corp.test", "old.test"):
        dns.put_zone(name, [simulated.Record("web", "A", "10.0.0.7")])
    api.synced(dns)
    api.refresh()
    (first,) = api.items("/api/changes")
    assert (first["action"], first["serverName"], first["after"]) == ("first_sync", "dc1", {"zones": 2})

    dns.put_zone("new.test", [simulated.Record("web", "A", "10.0.0.8")])
    del dns.zones["old.test"]
    dns.change_zone("corp.test", add=[simulated.Record("mail", "A", "10.0.0.9", 60)])
    api.refresh()
    entries = api.items("/api/changes")[:-1]
    assert sorted((entry["target"], entry["kind"], entry["action"]) for entry in entries) == [
        ("corp.test", "record", "added"),
        ("new.test", "zone", "added"),
        ("old.test", "zone", "removed"),
    ]
    assert entries[0]["after"] == {"name": "mail", "type": "A", "value": "10.0.0.9", "ttl": 60}
    assert first["readAt"] < entries[0]["previousReadAt"] < entries[0]["readAt"]


def test_a_new_value_is_one_change_whose_rows_can_be_loaded_by_its_id(api):
    dns = Past("dc1", "DNS")
    for at, rows in enumerate(([web(1)], [web(2)], [web(2, 60)], [web(3), web(4)]), 1):
        dns.read(at, *rows)
    values = told(api, "value")
    assert values[:2] == [("10.0.0.1", "10.0.0.2"), ("10.0.0.2", "10.0.0.2")]
    assert set(values[2:]) == {("10.0.0.2", None), (None, "10.0.0.3"), (None, "10.0.0.4")}
    (entry,) = api.items("/api/changes", since=stamp(2), until=stamp(2))
    assert api.get(f"/api/changes/{entry['id']}") == entry
    with transaction():
        assert changes.rows_of(changes.get(int(entry["id"]), BUILTIN_ROLES["viewer"])) == Change(web(1), web(2))


def test_renewals_are_no_changes_even_late_ones(api):
    dhcp = Past("dhcp1")
    for at, row in ((1, lease("0a", 4)), (3, lease("0a", 6)), (9, lease("0a", 12)), (11, lease("0b"))):
        dhcp.read(at, row)
    assert told(api, "hostname") == [("pc-0a", "pc-0b")]


def test_changes_are_filtered_searched_and_exported(api):
    dns, dhcp = Past("dc1", "DNS"), Past("dhcp1")
    dns.read(1)
    dns.read(2, web(1))
    dhcp.read(1)
    dhcp.read(30, lease("0a"), Reservation("10.0.0.9", "02005e000009", "=打印机", ""))
    scope_id = api.scope("10.0.0.0")["id"]
    for query, kinds in (
        ({"serverId": dns.id}, {"server", "record"}),
        ({"zoneId": api.zone("corp.test")["id"]}, {"record"}),
        ({"scopeId": scope_id}, {"lease", "reservation"}),
        ({"scopeId": "none"}, set()),
        ({"kind": " Leases"}, {"lease"}),
        ({"action": "first_sync"}, {"server"}),
        ({"q": "02:00:5E:00:00:0A"}, {"lease"}),
        ({"q": "打印"}, {"reservation"}),
        ({"q": "host"}, set()),
        ({"q": "Web.corp.test."}, {"record"}),
        ({"q": "web.other.test"}, set()),
        ({"until": str(hour(2).date()), "tz": "utc"}, {"server", "record"}),
        ({"since": str(hour(30).date()), "tz": "utc"}, {"lease", "reservation"}),
    ):
        assert {entry["kind"] for entry in api.items("/api/changes", **query)} == kinds, query
    exported = api.send("GET", "/api/changes", params={"scopeId": scope_id, "kind": "reservation", "format": "csv"})
    (row,) = csv.DictReader(io.StringIO(exported.content.decode("utf-8-sig")))
    assert (row["action"], "=打印机" in row["after"]) == ("added", True)


def test_a_long_feed_is_counted_only_some_way_ahead_and_exported_whole(api):
    dns = Past("dc1", "DNS")
    dns.read(1)
    dns.read(2, *(Record(f"host{number}", "A", "10.0.0.1", 60) for number in range(2500)))
    pages = [api.get("/api/changes", page=number, pageSize=700) for number in (1, 2, 3, 4)]
    assert [(page["total"], page["truncated"]) for page in pages[::3]] == [(1650, True), (2501, False)]
    assert len({entry["id"] for page in pages for entry in page["items"]}) == 2501
    assert len(api.send("GET", "/api/changes?format=csv").text.splitlines()) == 2502


def test_replicas_show_each_change_once_however_often_it_recurs(api):
    one, other = (Past(name, "DNS", replica_group="corp") for name in ("dc1", "dc2"))
    reads = [(one, 1), (other, 1), (one, 2), (other, 2), (other, 1), (one, 1), (one, 2), (one, 1), (one, 2), (other, 2)]
    for at, (server, last) in enumerate(reads, 1):
        server.read(at, web(last))
    there, back = ("10.0.0.1", "10.0.0.2"), ("10.0.0.2", "10.0.0.1")
    assert told(api, "value") == [there, back, there, back, there]
    assert told(api, "value", serverId=other.id) == [there, back, there]


def test_trimming_makes_old_answers_unknown_at_every_step_and_keeps_the_rest(api, database):
    dhcp = Past("dhcp1")
    for at, mac in ((1, "0a"), (3, "0a"), (25, "0b"), (27, "0b"), (49, "0b"), (51, "0c")):
        dhcp.read(at, lease(mac))

    def answers():
        views = [api.get("/api/addresses/10.0.0.50", at=stamp(at)) for at in (2, 26, 40, 50)]
        return [(each["certainty"], [h["name"] for h in each["networks"][0]["holders"]]) for each in views]

    whole, seen = answers(), []
    trim_history(hour(30), stop=lambda: seen.append(answers()))
    assert all(now in (before, ("unknown", [])) for step in seen for now, before in zip(step, whole, strict=True))
    assert answers() == [("unknown", []), ("unknown", []), ("unknown", []), whole[3]]
    assert (database.count("leases_history"), told(api, "hostname")) == (1, [("pc-0b", "pc-0c")])


def test_each_change_says_whether_it_was_made_here_and_by_whom(api, fleet):
    dns, dhcp = fleet.add_dns("dc1"), fleet.add_dhcp("dhcp1")
    dns.put_zone("corp.test", [simulated.Record("old", "A", "10.0.0.5")])
    dns.put_zone("0.0.10.in-addr.arpa")
    dhcp.put_scope("10.0.0.0/24")
    server = api.synced(dns)
    api.synced(dhcp)
    dns.change_zone("corp.test", add=[simulated.Record("web", "A", "10.0.0.6")])
    zone_id, (old,) = api.zone("corp.test")["id"], api.records("corp.test", q="old")
    api.post(
        "/api/dns/records", {"zoneId": zone_id, "name": "web", "type": "A", "value": "10.0.0.7", "createPtr": True}
    )
    api.put(f"/api/dns/records/{old['id']}", {"value": "10.0.0.4", "createPtr": False})
    api.delete(f"/api/dns/records/{api.records('corp.test', q='10.0.0.4')[0]['id']}")
    api.post("/api/dns/zones", {"serverId": server["id"], "name": "new.test"})
    reserved = {"scopeId": api.scope("10.0.0.0")["id"], "ip": "10.0.0.20", "mac": "02005e000020", "name": "printer"}
    api.post("/api/dhcp/reservations", reserved)

    entries = [entry for entry in api.items("/api/changes") if entry["action"] != "first_sync"]
    assert [entry["after"]["value"] for entry in entries if entry["origin"] == "outside"] == ["10.0.0.6"]
    here = [(entry["kind"], entry["action"]) for entry in entries if entry.get("user") == "admin"]
    assert sorted(each for each in here if each[0] != "lease") == [
        *[("record", "added")] * 2,
        ("record", "changed"),
        ("record", "removed"),
        ("reservation", "added"),
        ("zone", "added"),
    ]
