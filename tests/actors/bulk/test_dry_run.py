import pytest
from sqlalchemy import Engine, event

from actors.bulk.dry_run import MOST_CHANGES, dry_run
from db.audit import Caller
from scripts.fleet import Record, Reservation
from tests.support.bulk import Bulk, edited, exported

ODD = [
    Record("@", "MX", "10 mail.corp.test."),
    Record("@", "TXT", "v=spf1 -all"),
    Record("*.apps", "AAAA", "2001:db8::7", 0),
    Record("My Printer", "A", "10.0.0.3"),
    Record("BÜRO", "A", "10.0.0.4"),
    Record("-dash", "CNAME", "Web.Corp.Test."),
    Record("sub", "NS", "ns.other.test."),
    Record("dkim", "TXT", "k=rsa;" + "p" * 249 + "\n=second line\n+third"),
    Record("formula", "TXT", "=cmd|' /C calc'!A0"),
    Record("guarded", "TXT", "'=1+1"),
    Record("quoted", "TXT", 'say "hi", twice;@x'),
    Record("padded", "TXT", "  both ends  "),
    Record("twin", "TXT", "Case"),
    Record("twin", "TXT", "case"),
]


def records_file(api, zone="corp.test"):
    return exported(api, f"/api/dns/zones/{api.zone(zone)['id']}/records")


def without_ids(data):
    return data.replace(b"id,version,", b"was,then,", 1)


def test_an_export_of_records_is_nothing_to_do(api, add_dns, legacy):
    agent = add_dns(legacy, ODD, readOnly=True)
    for zone in ("corp.test", "0.0.10.in-addr.arpa"):
        data, count = records_file(api, zone), api.zone(zone)["recordCount"]
        for spelling in (data, without_ids(data), data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")):
            bulk = Bulk(api, spelling)
            assert (bulk.verdicts, set(bulk.column("message"))) == ({"unchanged": count}, {None})
    assert (Bulk(api, data).ignored, Bulk(api, without_ids(data)).ignored) == ([], ["was", "then"])
    assert api.refusal("POST", f"{bulk.path}/apply") == (409, "bulk_change_empty")
    assert agent.calls == []


def test_an_export_of_reservations_is_nothing_to_do(api, fleet):
    agent = fleet.add_dhcp("dhcp1")
    odd = [
        Reservation("10.0.0.60", "02005e000060", "=printer", " two\nlines, “curly” "),
        Reservation("10.0.0.61", "ff0102030405060708", "", "-"),
    ]
    agent.put_scope("10.0.0.0/24", reservations=odd)
    api.synced(agent)
    data = exported(api, f"/api/dhcp/scopes/{api.scope('10.0.0.0')['id']}/reservations")
    assert [Bulk(api, each, "dhcp").verdicts for each in (data, without_ids(data))] == [{"unchanged": 2}] * 2


def test_an_old_export_takes_back_nothing(api, add_dns):
    agent = add_dns(records=[Record("mail", "A", "10.0.0.3"), Record("old", "A", "10.0.0.4")])
    data = records_file(api)
    gone = [record for record in agent.zone("corp.test").records if record.type == "A"]
    now = [Record("web", "A", "10.0.0.1", 60), Record("db", "A", "10.0.0.22"), Record("mail", "A", "10.0.0.3", 60)]
    agent.change_zone("corp.test", remove=gone, add=now)
    api.refresh()

    assert Bulk(api, data).verdicts.keys() == {"unchanged"}
    bulk = Bulk(api, edited(data, web={"value": "10.0.0.9"}, db={"ttl": "60"}, mail={"action": "delete"}))
    said = {row["subject"].split()[0]: (row["verdict"], row.get("message", "")) for row in bulk.rows()}
    assert said["web"][1] == "It has changed since the export. It is now: web 60 A 10.0.0.1"
    assert [said[name][0] for name in ("web", "db", "mail", "old")] == ["conflict"] * 3 + ["unchanged"]
    assert "left alone" in said["old"][1]


def test_each_row_gets_its_verdict_and_its_reason(api, add_dns):
    add_dns(records=[Record("rr", "A", "10.0.0.5"), Record("rr", "A", "10.0.0.6")])
    expected = {
        ",Corp.Test., WEB.corp.test. ,a,10.0.0.1,5m": ("unchanged", ""),
        ',corp.test,db,A,10.0.0.2,"7,200"': ("update", ""),
        "update,corp.test,www,CNAME,db,": ("update", ""),
        ",corp.test,rr,A,10.0.0.7,": ("create", ""),
        "update,corp.test,rr,A,10.0.0.8,": ("conflict", "has 2 A records"),
        "update,corp.test,nobody,A,10.0.0.8,": ("conflict", "no such row"),
        "Remove,corp.test,nobody,A,10.0.0.8,": ("unchanged", "nothing to delete"),
        "delete,corp.test,rr,A,,": ("invalid", "needs"),
        "purge,corp.test,x,A,10.0.0.8,": ("invalid", "purge"),
        ",corp.test,x,A,10.0.0.256,": ("invalid", "must look like"),
        ",corp.test,x,A,10.0.0.8,soon": ("invalid", "soon"),
        ",corp.test,x,A,10.0.0.8,99999999999999999999999": ("invalid", "TTL"),
        ",corp.test,x,MX,10 db,": ("invalid", "cannot do that safely"),
        ",other.test,x,A,10.0.0.8,": ("invalid", "other.test"),
        ",,x,A,10.0.0.8,": ("invalid", "column zone"),
    }
    bulk = Bulk(api, "\n".join(["Action,Zone,Name,Type,Value,TTL", *expected]))
    for row, (verdict, words) in zip(bulk.rows(), expected.values(), strict=True):
        assert (row["verdict"], words in row.get("message", "")) == (verdict, True), row
    assert "beside rr" in bulk.rows()[3]["warnings"][0]
    assert api.items(f"{bulk.path}/rows")[-1]["row"] == 2
    assert api.refusal("POST", f"{bulk.path}/apply") == (409, "bulk_change_has_problems")


def test_rows_of_one_file_that_conflict_are_found(api, add_dns, add_dhcp):
    add_dns()
    add_dhcp()
    lines = [
        *(",a,A,10.0.1.1,", ",A.corp.test,A,10.0.1.1,60"),
        *(",b,A,10.0.1.2,", ",b,CNAME,web,"),
        *(",db,A,10.0.0.2,", "delete,db,A,10.0.0.2,"),
    ]
    bulk = Bulk(api, "\n".join(["action,name,type,value,ttl", *lines]), zoneId=api.zone("corp.test")["id"])
    assert bulk.column("verdict") == ["conflict", "conflict", "create", "conflict", "conflict", "conflict"]
    assert bulk.rows()[3]["message"].startswith("It conflicts with row 4. A CNAME")

    lines = [
        "10.0.0.70,02:00:5e:00:00:70",
        "10.0.0.71,0200.5E00.0070",
        "10.0.0.60,02005e000099",
        "10.0.0.50,02005e000098",
    ]
    bulk = Bulk(api, "\n".join(["scope,ip,mac", *(f"10.0.0.0/24,{line}" for line in lines)]), "dhcp")
    assert bulk.column("verdict") == ["create", "conflict", "conflict", "conflict"]


def test_a_copied_row_does_not_replace_the_one_whose_id_it_kept(api, add_dns):
    add_dns()
    data = records_file(api)
    (line,) = (line for line in data.splitlines(keepends=True) if b",db,A," in line)
    assert Bulk(api, data + line.replace(b",db,", b",db2,")).verdicts == {"unchanged": 6, "invalid": 1}
    assert Bulk(api, data + line.replace(b"10.0.0.2", b"10.0.0.3")).verdicts == {"unchanged": 5, "conflict": 2}


def test_a_zone_that_two_servers_have_needs_its_server(api, fleet, add_dns):
    add_dns()
    other = fleet.add_dns("dc2")
    other.put_zone("corp.test")
    api.synced(other)
    data = "zone,server,name,type,value\ncorp.test,,a,A,10.0.1.1\ncorp.test,DC2,b,A,10.0.1.1"
    assert [(row["verdict"], row.get("serverName")) for row in Bulk(api, data).rows()] == [
        ("invalid", None),
        ("create", "dc2"),
    ]
    assert Bulk(api, data, zoneId=api.zone("10.in-addr.arpa")["id"]).verdicts == {"invalid": 2}


def test_files_past_the_limits_are_refused(api, add_dns):
    add_dns()
    many = "".join(f"corp.test,pc{n},A,10.0.1.1\n" for n in range(MOST_CHANGES + 1))
    for data, error in [(many, "too_many_changes"), ("", "invalid_csv"), ("\0", "invalid_csv")]:
        answer = api.send("POST", "/api/dns/bulk-changes", data=f"zone,name,type,value\n{data}")
        assert (answer.status_code, answer.json()["error"]) == (400, error)
    assert api.items("/api/dns/bulk-changes") == []


@pytest.mark.parametrize("spelling", [bytes, without_ids])
def test_unchanged_rows_cost_no_query(api, add_dns, spelling):
    add_dns(records=[Record(f"pc{n}", "A", f"10.0.1.{n}") for n in range(200)])
    data, statements = spelling(records_file(api)), []

    def count(*arguments):
        statements.append(arguments[2])

    event.listen(Engine, "before_cursor_execute", count)
    try:
        bulk_id = dry_run("DNS", data, None, Caller(None, "admin", None), lambda: None)
    finally:
        event.remove(Engine, "before_cursor_execute", count)
    assert api.get(f"/api/dns/bulk-changes/{bulk_id}")["verdicts"] == {"unchanged": 206}
    assert 0 < len(statements) < 12
