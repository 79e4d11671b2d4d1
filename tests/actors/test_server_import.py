import pytest

HEADER = "name,role,url,key,read only,zones,concurrency\n"


def send(api, text, **query):
    return api.send("POST", "/api/servers/import", data=text.encode(), params=query)


def test_a_dry_run_judges_each_row_and_one_bad_row_refuses_the_file(api, dns, closed_port):
    api.register(dns)
    text = HEADER + (
        f"DC1,dns,{dns.url}/\n"
        f"a,DHCP,http://127.0.0.1:{closed_port}/a,hidden-key\n"
        f"A,DHCP,http://127.0.0.1:{closed_port}/b\n"
        f"c,DNS,{dns.url}\n"
        f"d,DNS,http://user:hidden-password@127.0.0.1:{closed_port}/d\n"
        f"e,DNS,http://127.0.0.1:{closed_port}/e,,maybe\n"
        f"f,DNS,http://127.0.0.1:{closed_port}/f,,,,51\n"
    )
    preview = send(api, text, dryRun=1)
    rows = preview.json()["rows"]
    assert [row["outcome"] for row in rows] == ["exists", "new", *["invalid"] * 5]
    for row, cause in zip(rows[2:], ["Row 3", "Row 2", "no user name", "yes or no", "1 to 50"], strict=True):
        assert cause in row["error"]
    assert "hidden" not in preview.text
    refused = send(api, text)
    assert (refused.status_code, refused.json()["row"]) == (400, 4)
    assert len(api.items("/api/servers")) == 1


def test_servers_are_read_only_unless_their_row_says_no_and_an_export_imports_as_it_was(api, dns, closed_port):
    text = HEADER + f'dc1,DNS,{dns.url},{dns.key},No\nns1,ＤＮＳ,dns://127.0.0.1：{closed_port},,,"b.test, A.test",４\n'
    assert [row["outcome"] for row in send(api, text).json()["rows"]] == ["created", "created"]

    def servers():
        return [(each["readOnly"], each["zones"], each["concurrency"]) for each in api.items("/api/servers")]

    assert servers() == [(False, [], None), (True, ["a.test", "b.test"], 4)]
    dc1, ns1 = api.items("/api/servers")
    assert api.post(f"/api/servers/{dc1['id']}/ping")["status"] == "Online"
    exported = api.send("GET", "/api/servers", params={"format": "csv"}).content.decode()
    api.delete(f"/api/servers/{ns1['id']}")
    assert [row["outcome"] for row in send(api, exported).json()["rows"]] == ["exists", "created"]
    assert servers()[1] == (True, ["a.test", "b.test"], 4)


@pytest.mark.parametrize(("text", "cause"), [("", "header"), (HEADER, "no servers"), (HEADER + "a\n" * 1001, "1000")])
def test_a_file_that_cannot_be_used_says_why(api, text, cause):
    assert cause in send(api, text).json()["message"]
