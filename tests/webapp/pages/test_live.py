"""Pages follow the event stream, and toasts follow one's own refreshes."""

from playwright.sync_api import expect

from scripts.fleet import Fault, Record
from tests.support.api import PASSWORD
from tests.support.browser import press, row, sign_in, submit, toast, visit


def test_ten_tabs_all_see_an_edit_that_is_made_in_one(api, console, dns):
    api.synced(dns)
    path = f"/dns/zones/{api.zone('corp.test')['id']}"
    tabs = [visit(console.context.new_page(), path) for _ in range(9)]
    press(row(visit(console, path), "web"), "Edit")
    submit(console, value="10.0.0.8")
    for tab in (console, *tabs):
        expect(row(tab, "web")).to_contain_text("10.0.0.8")
    tabs[0].close()
    api.put(f"/api/dns/records/{api.records('corp.test', q='web')[0]['id']}", {"value": "10.0.0.9"})
    expect(row(tabs[-1], "web")).to_contain_text("10.0.0.9")


def test_an_update_keeps_scroll_focus_filter_and_an_open_form_and_makes_no_toast(api, console, dns):
    def change(name):
        dns.change_zone("corp.test", add=[Record(name, "A", "10.0.1.1")])
        api.refresh()
        expect(row(console, name)).to_have_count(1)

    dns.put_zone("corp.test", [Record(f"pc{n}", "A", f"10.0.0.{n}") for n in range(10, 50)])
    api.synced(dns)
    visit(console, f"/dns/zones/{api.zone('corp.test')['id']}?q=pc")
    button = row(console, "pc40").get_by_label("Edit")
    button.focus()
    place = button.bounding_box()["y"]
    change("pc00")
    expect(button).to_be_focused()
    assert console.evaluate("scrollY") > 0
    assert abs(button.bounding_box()["y"] - place) < 2

    button.press("Enter")
    console.locator("dialog[open] [name=value]").fill("10.0.")
    change("pc01")
    console.keyboard.type("9.9")
    expect(console.locator("dialog[open] [name=value]")).to_have_value("10.0.9.9")
    expect(console.locator("main [name=q]")).to_have_value("pc")
    assert console.locator("#toasts .note").count() == 0


def test_a_full_refresh_has_a_toast_per_agent_and_a_summary_on_whichever_page_is_open(api, console, dns, dhcp):
    api.synced(dns), api.synced(dhcp)
    dhcp.fail(Fault.HTML)
    gate = dns.hold(route="records")
    button = visit(console, "/").get_by_role("button", name="Refresh all")
    button.click()
    expect(toast(console, "[2/2] dhcp1 failed")).to_be_visible()
    expect(button).to_have_attribute("aria-busy", "true")

    visit(console, "/tasks")
    expect(toast(console, "[1/2] Syncing dc1")).to_be_visible()
    assert toast(console, "dhcp1").count() == 0
    expect(row(console, "Full refresh")).to_contain_text("0 / 1")
    gate.release()
    summary = toast(console, "[1/2] Full sync finished, 1 failed")
    summary.hover()
    expect(button).not_to_have_attribute("aria-busy", "true")
    expect(console.locator("#toasts .note")).to_have_count(1)
    summary.get_by_role("link").click()
    expect(console.locator("#failures")).to_contain_text("dhcp1")


def test_a_lost_connection_shows_and_heals_even_without_shared_workers(api, stack, console, browse, dns):
    plain = browse(None)
    plain.add_init_script("delete window.SharedWorker")
    tabs = [visit(console, "/agents"), visit(sign_in(plain, "admin", PASSWORD), "/agents")]
    stack["web"].stop()
    for tab in tabs:
        expect(tab.get_by_text("Connection lost")).to_be_visible()
    stack.start()
    api.register(dns)
    for tab in tabs:
        expect(row(tab, "dc1")).to_be_visible()
        expect(tab.locator("#connection")).to_have_attribute("data-state", "live")


def test_an_offline_agent_and_a_stale_snapshot_need_attention_and_the_bell_rings(api, database, console, dns, dhcp):
    offline = api.synced(dns)
    api.synced(dhcp, refreshIntervalMinutes=40_000)
    expect(visit(console, "/").locator("#attention")).to_contain_text("Nothing needs attention")
    database.rows("UPDATE targets SET read_at = now() - interval '60 days'")
    dns.fail(Fault.HTML)
    api.post(f"/api/servers/{offline['id']}/ping")
    expect(console.locator("#attention li")).to_contain_text(["dc1 is offline", "1 snapshot of dhcp1 is stale"])
    console.get_by_label("Notifications: 1 unread").click()
    press(console, "Mark as read")
    expect(console.get_by_label("Notifications: 0 unread")).to_be_visible()
    expect(console.locator("#bell li")).to_be_visible()
