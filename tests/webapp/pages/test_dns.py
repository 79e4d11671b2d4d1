import pytest
from playwright.sync_api import expect

from scripts.fleet import Fault, Record
from tests.support.browser import press, row, submit, toast, visit


@pytest.fixture
def zone(api, console, dns):
    api.synced(dns)
    return visit(console, f"/dns/zones/{api.zone('corp.test')['id']}")


def addresses(dns):
    return {(record.name, record.value) for record in dns.zone("corp.test").records if record.type == "A"}


def test_a_record_is_edited_added_and_deleted_and_a_mistake_is_shown_beside_its_field(zone, dns):
    press(row(zone, "web"), "Edit")
    dialog = submit(zone, value="10.0.0.777")
    expect(dialog.locator("[name=value]")).to_have_attribute("aria-invalid", "true")
    expect(dialog.locator("[name=value]")).to_have_value("10.0.0.777")
    expect(dialog.locator("[name=value]")).to_be_focused()
    submit(zone, value="10.0.0.8")
    expect(row(zone, "web")).to_contain_text("10.0.0.8")

    press(zone, "Add a record")
    submit(zone, name="db", type="A", value="10.0.0.9", createPtr=True)
    expect(toast(zone, "no PTR record was made")).to_be_visible()
    press(row(zone, "web"), "Delete")
    submit(zone)
    expect(row(zone, "web")).to_have_count(0)
    assert addresses(dns) == {("db", "10.0.0.9")}


def test_an_edit_of_a_value_that_has_changed_meets_a_409_with_the_present_one(zone, dns):
    press(row(zone, "web"), "Edit")
    dns.put_zone("corp.test", [Record("web", "A", "10.0.0.99")])
    with zone.expect_response("**/api/dns/records/*") as answer:
        dialog = submit(zone, value="10.0.0.8")
    assert answer.value.status == 409
    assert answer.value.request.headers["if-match"]
    expect(dialog.locator("[data-problem]")).to_contain_text("10.0.0.99")
    expect(dialog.locator("[name=value]")).to_have_value("10.0.0.8")
    assert addresses(dns) == {("web", "10.0.0.99")}


def test_a_zone_is_deleted_only_by_its_name_and_another_added(zone, dns):
    press(zone.locator(".heading"), "Delete")
    dialog = zone.locator("dialog[open]")
    expect(dialog).to_contain_text(f"with its {zone.locator('main tbody tr').count()} records")
    dialog.get_by_label("type its name").fill("corp")
    expect(submit(zone)).to_contain_text("That is not its name.")
    assert "corp.test" in dns.truth()
    dialog.get_by_label("type its name").fill("Corp.test ")
    submit(zone)
    expect(toast(zone, "corp.test was deleted")).to_be_visible()

    press(zone, "Add a zone")
    submit(zone, name="lab.test")
    expect(zone.locator("h1")).to_have_text("lab.test")
    assert list(dns.truth()) == ["lab.test"]


def test_a_read_only_server_offers_no_edit(api, console, dns):
    api.synced(dns, readOnly=True)
    visit(console, f"/dns/zones/{api.zone('corp.test')['id']}")
    expect(console.locator("main button")).to_have_text(["Refresh"])


def test_search_sort_and_page_live_in_the_url(api, console, dns):
    dns.put_zone("corp.test", [Record(f"pc{n:03}", "A", f"10.0.0.{n}") for n in range(1, 121)])
    api.synced(dns)
    path = f"/dns/zones/{api.zone('corp.test')['id']}"
    visit(console, path)
    console.get_by_label("Search names and values").fill("PC0")
    expect(console.locator("#pager")).to_contain_text("1–50 of 99")
    console.get_by_role("link", name="Name", exact=True).press("Enter")
    first = console.locator("main tbody tr").first
    expect(first).to_contain_text("pc099")
    console.get_by_label("Next page").press("Enter")
    expect(first).to_contain_text("pc049")
    expect(console.get_by_label("Next page")).to_be_focused()
    assert console.url.endswith(f"{path}?q=PC0&sort=-name&page=2")
    console.go_back()
    expect(first).to_contain_text("pc099")
    console.goto(f"{path}?q=PC0&page=9")
    expect(console.locator("#pager")).to_contain_text("51–99 of 99")


def test_a_failed_zone_shows_its_reason_and_an_empty_answer_can_be_believed(api, zone, dns):
    dns.fail(Fault.EMPTY, target="corp.test")
    press(zone, "Refresh")
    expect(toast(zone, "corp.test failed")).to_be_visible()
    expect(zone.locator("#failure")).to_contain_text("without its SOA")
    expect(row(zone, "web")).to_be_visible()
    assert "corp.test on dc1 could not be read" in api.send("GET", "/").text
    press(zone, "It really is empty")
    submit(zone)
    expect(zone.locator("main")).to_contain_text("No records")
