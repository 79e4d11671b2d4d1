import csv
import io

from playwright.sync_api import expect

from tests.support.browser import press, row, submit, toast, visit


def test_the_first_agent_is_tested_saved_and_synced_before_the_admins_eyes(api, console, dns):
    console.get_by_role("link", name="Add an agent").click()
    dialog = submit(console, name="dc1", agentUrl="dc1:8460", apiKey="wrong")
    expect(dialog.locator(".field", has=console.locator("[name=agentUrl]:enabled"))).to_contain_text("must look like")
    submit(console, agentUrl=dns.url)
    expect(dialog.locator("[data-problem]")).to_contain_text("key")
    assert api.items("/api/servers") == []

    gate = dns.hold(route="records")
    submit(console, apiKey=dns.key)
    expect(row(console, "dc1")).to_contain_text("Syncing")
    expect(row(console, "dc1").get_by_label("Sync dc1")).to_have_attribute("aria-busy", "true")
    note = toast(console, "Syncing dc1").element_handle()
    gate.release()
    console.wait_for_function("note => note.innerText.includes('dc1 is synced')", arg=note)
    expect(row(console, "dc1")).to_contain_text("Online")
    expect(row(console, "dc1")).to_contain_text("1 zone")
    assert [server["readOnly"] for server in api.items("/api/servers")] == [True]


def test_an_agent_is_edited_paused_tested_and_deleted(api, console, dhcp, fleet):
    partner = api.register(fleet.add_dhcp("standby"))
    path = f"/api/servers/{api.register(dhcp, concurrency=2, partnerId=partner['id'])['id']}"
    before = api.get(path)
    visit(console, "/agents?q=dhcp1")
    press(row(console, "dhcp1"), "Edit")
    submit(console, name="dhcp1 north")
    expect(row(console, "dhcp1 north")).to_be_visible()
    assert api.get(path) | {"lastChecked": 0} == before | {"name": "dhcp1 north", "lastChecked": 0}

    press(row(console, "dhcp1"), "Pause")
    expect(row(console, "dhcp1")).to_contain_text("Paused")
    press(row(console, "dhcp1"), "Test")
    expect(toast(console, "The connection works")).to_be_visible()
    press(row(console, "dhcp1"), "Delete")
    submit(console)
    expect(console.locator("main")).to_contain_text("Nothing matches")


def test_the_form_sends_what_each_kind_of_server_needs(console, closed_port):
    visit(console, "/agents")
    sent = []

    def answer(route):
        sent.append(route.request.post_data_json)
        route.fulfill(json={"status": "Offline", "detail": f"Refusal {len(sent)}"})

    console.route("**/api/servers/probe", answer)
    press(console, "Add an agent")
    dialog = submit(console, kind="axfr", name="ns1", agentUrl=f"dns://127.0.0.1:{closed_port}", zones="a.test\nb.test")
    expect(dialog).to_contain_text("Refusal 1")
    submit(console, kind="kea", agentUrl=f"http://127.0.0.1:{closed_port}", apiKey="user:secret")
    expect(dialog).to_contain_text("Refusal 2")
    assert [(each["kind"], each["role"], each.get("zones"), each["apiKey"]) for each in sent] == [
        ("axfr", "DNS", ["a.test", "b.test"], ""),
        ("kea", "DHCP", None, "user:secret"),
    ]


def test_a_file_is_previewed_then_imported_and_the_filtered_table_exported(api, console, dns, dhcp):
    def choose(text):
        console.locator("[name=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )

    good = f"Name;Role;URL;Key;Rack\n苏州;dns;{dns.url};{dns.key};4\n=dhcp;DHCP;{dhcp.url};{dhcp.key};5\n"
    visit(console, "/agents")
    press(console, "Import")
    choose(good + f"third;NTP;{dns.url}/third;;\n")
    preview = console.locator("#preview")
    expect(preview.locator(".tag")).to_have_text(["New", "New", "Invalid"])
    expect(preview).to_contain_text("The role must be DNS or DHCP.")
    expect(preview).to_contain_text("not used: Rack")
    assert api.items("/api/servers") == []
    choose(good)
    expect(preview.locator(".tag")).to_have_text(["New", "New"])
    submit(console)
    expect(console.locator("main tbody tr", has_text="苏州")).to_contain_text("1 zone")

    console.get_by_label("Search agents").fill("苏")
    expect(console.locator("main tbody tr")).to_have_count(1)
    console.get_by_label("Export").click()
    with console.expect_download() as download:
        console.get_by_role("link", name="CSV").click()
    exported = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [server["name"] for server in exported] == ["苏州"]
