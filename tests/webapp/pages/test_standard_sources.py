"""A network of BIND and Kea, with no agent, from the form to an address's story."""

from playwright.sync_api import expect

from scripts.bench.bind import Bind
from tests.support.browser import row, submit, toast, visit
from tests.support.kea import Kea, lease_line
from tests.support.programs import installed
from tests.support.waiting import eventually


def add(console, **fields):
    console.get_by_role("button", name="Add an agent").first.click()
    submit(console, **fields)
    expect(toast(console, f"{fields['name']} is saved")).to_be_visible()


def test_bind_and_kea_are_added_by_the_form_and_joined_by_address(api, console, tmp_path):
    bind = Bind(installed("named"), tmp_path)
    bind.put_zone("corp.test", ["pc1 A 10.0.0.50"])
    bind.put_zone("0.0.10.in-addr.arpa", ["50 PTR pc1.corp.test."])
    key_file = f'key "netledger" {{\n\talgorithm hmac-sha256;\n\tsecret "{bind.secret}";\n}};\n'
    with bind, Kea() as kea:
        lease = lease_line("10.0.0.50", "02:00:5e:00:00:01", hostname="pc1")
        kea.configure({"subnet4": [{"id": 1, "subnet": "10.0.0.0/24"}]}, [lease])
        visit(console, "/agents")
        add(
            console, kind="axfr", name="ns1", agentUrl=bind.url, zones="corp.test\n0.0.10.in-addr.arpa", apiKey=key_file
        )
        add(console, kind="kea", name="kea1", agentUrl=kea.url, apiKey=kea.key)
        expect(row(console, "ns1")).to_contain_text("Zone transfer")
        kinds = ["lease", "record", "record", "scope"]
        eventually(lambda: sorted(hit["kind"] for hit in api.get("/api/search?q=10.0.0.50")["items"]) == kinds)
    (network,) = api.get("/api/addresses/10.0.0.50")["networks"]
    assert [(holder["mac"], holder["serverName"]) for holder in network["holders"]] == [("02005e000001", "kea1")]
