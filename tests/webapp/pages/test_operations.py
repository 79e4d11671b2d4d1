from playwright.sync_api import expect

from tests.support.browser import press, row, submit, toast, visit
from tests.support.receiver import Receiver


def test_the_system_page_follows_the_running_units(api, console, dns):
    server = api.synced(dns)
    visit(console, "/status")
    expect(console.locator("#processes")).to_contain_text("Scheduler")
    gate = dns.hold(route="records")
    api.post(f"/api/servers/{server['id']}/sync")
    expect(console.locator("#units")).to_contain_text("corp.test")
    gate.release()
    expect(console.locator("#units")).to_contain_text("Nothing is running")


def test_a_webhook_is_added_tested_changed_and_deleted(console):
    with Receiver() as receiver:
        visit(console, "/settings/webhooks")
        press(console, "Add a webhook")
        expect(submit(console, name="Pager", url="nowhere")).to_contain_text("The URL must look like")
        expect(submit(console, url=f"{receiver.url}/in")).to_contain_text("whsec_")
        press(console.locator("dialog[open]"), "Close")
        press(row(console, "Pager"), "Edit")
        submit(console, name="Chat")
        receiver.statuses.append(404)
        for outcome in ("HTTP 404", "The test was delivered"):
            expect(row(console, "Chat").locator("[aria-busy=true]")).to_have_count(0)
            press(row(console, "Chat"), "Send a test")
            expect(toast(console, outcome)).to_be_visible()
        assert [call.path for call in receiver.calls] == ["/in", "/in"]
    press(row(console, "Chat"), "Delete")
    submit(console)
    expect(console.locator("main")).to_contain_text("No webhooks")
