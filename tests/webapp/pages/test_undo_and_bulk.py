from playwright.sync_api import expect

from scripts.fleet import Record
from tests.support.accounts import signed_in
from tests.support.browser import press, row, submit, toast, visit
from tests.support.edits import values

WEB = Record("web", "A", "10.0.0.7")


def test_an_outside_change_is_undone_after_a_look_at_the_preview(api, dns, console):
    api.synced(dns)
    dns.change_zone("corp.test", remove=[WEB], add=[WEB._replace(value="10.0.0.66")])
    api.refresh()

    row(visit(console, "/changes"), "10.0.0.66").get_by_role("link", name="Undo").click()
    expect(console.locator("#steps .is")).to_have_text("10.0.0.7")
    expect(console.locator("#warnings")).to_contain_text("static")
    preview = console.url
    press(console, "Undo")

    expect(toast(console, "The change was undone")).to_be_visible()
    expect(row(console, "10.0.0.66").first).to_contain_text("admin")
    assert values(dns, "web") == {"10.0.0.7"}
    expect(visit(console, preview).locator("#problem")).to_contain_text("It is now: web 3600 A 10.0.0.7")


def test_a_file_is_checked_and_then_applied(api, dns, console):
    api.synced(dns)
    data = b"name;type;value\nweb;A;10.0.0.7\napp;A;10.0.0.8\n<b>;A;10.0.0.9\n"
    press(visit(console, f"/dns/zones/{api.zone('corp.test')['id']}"), "Import")
    console.locator("dialog[open] [name=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": data}
    )
    submit(console)

    expect(console.locator("tbody tr").first).to_contain_text("<b> A 10.0.0.9")
    press(console, "Apply 1 change")
    expect(submit(console)).to_contain_text("Rows with a problem: 1")
    assert values(dns, "app") == set()
    submit(console, skipProblems=True)

    expect(row(console, "app")).to_contain_text("Applied")
    assert values(dns, "app") == {"10.0.0.8"}
    expect(row(visit(console, "/bulk-changes"), "Records")).to_contain_text("Completed")


def test_a_viewer_is_offered_no_undo(api, dns):
    api.synced(dns)
    dns.change_zone("corp.test", remove=[WEB])
    api.refresh()
    path = f"/changes/{api.items('/api/changes', kind='record')[0]['id']}/undo"
    viewer = signed_in(api, "vera", "viewer")

    assert [path in client.send("GET", "/changes").text for client in (api, viewer)] == [True, False]
    assert viewer.send("GET", path).status_code == 403
