"""The search box, the address page with its timeline, and the changes."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from core.dns import Record
from tests.support.browser import press, row, visit
from tests.support.history import Past, hour, lease

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def dhcp(api):
    dns, dhcp = Past("dc1", "DNS"), Past("dhcp1")
    for at, mac in ((1, "0a"), (3, "0a"), (5, "0b"), (7, "0b")):
        dhcp.read(at, lease(mac, 2000), lease("0c", 2000, "10.0.0.51", hostname=MARKUP))
        dns.read(at, Record(f"pc-{mac}", "A", "10.0.0.50", 300))
    return dhcp


def in_tokyo(number, separator=" "):
    return f"{hour(number) + timedelta(hours=9):%Y-%m-%d{separator}%H:%M}"


def find(page, text):
    page.locator("#find input").fill(text)
    page.keyboard.press("Enter")


def test_the_box_on_every_page_finds_a_mac_and_leads_to_its_address(console, dhcp):
    visit(console, "/tasks")
    find(console, "02-00-5E-00-00-0C")
    expect(row(console, "10.0.0.51")).to_contain_text(MARKUP)
    expect(row(console, "10.0.0.51")).to_contain_text("dhcp1")
    console.get_by_role("link", name="10.0.0.51").click()
    expect(console.locator(".holders strong")).to_have_text(MARKUP)
    find(console, " 10.0.0.50 ")
    expect(console.locator("h1")).to_have_text("10.0.0.50")
    find(console, "10.0.0.0/33")
    expect(console.locator("#problem")).to_contain_text("no valid range")


def test_the_address_page_goes_back_in_time_in_the_browsers_zone(browse, dhcp):
    page = visit(browse(timezone_id="Asia/Tokyo"), "/addresses/10.0.0.50")
    expect(page.locator(".timeline tbody tr")).to_have_count(4)

    page.locator("[data-picks]").fill(in_tokyo(4, "T"))
    press(page, "Show")
    expect(page.locator(".verdict")).to_contain_text("Uncertain")
    expect(page.locator(".holders strong")).to_have_text(["pc-0a", "pc-0b"])
    expect(page.locator(".holders time")).to_have_text([f"{in_tokyo(3)}:00", f"{in_tokyo(5)}:00"])

    page.locator(".timeline tbody tr", has_text="Lease").get_by_role("link").first.click()
    expect(page.locator(".verdict")).to_contain_text("Observed")
    expect(page.locator("main")).not_to_contain_text("pc-0b")

    dhcp.read(9)
    page.locator("#at").fill(in_tokyo(8))
    press(page, "Show")
    expect(page.locator(".holders strong")).to_have_text(["pc-0b", "No lease on this address"])

    page.locator("#at").fill("01/02/2026 10:00")
    press(page, "Show")
    expect(page.locator("#problem")).to_contain_text("2026-01-02 or 2026-02-01")
    expect(page.locator("#at")).to_have_value("01/02/2026 10:00")


def test_changes_are_filtered_by_kind_place_and_time(browse, dhcp):
    dhcp.read(9, lease("0b", 2000))
    page = visit(browse(timezone_id="Asia/Tokyo"), "/changes")
    expect(row(page, "First sync")).to_have_count(2)
    page.get_by_label("Kind").select_option("lease")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(row(page, "Removed")).to_contain_text(MARKUP)
    page.get_by_label("Latest time").fill(in_tokyo(8.5, "T"))
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator(".value.was")).to_have_text(["02:00:5e:00:00:0a", "pc-0a"])
    expect(row(page, "pc-0b")).to_contain_text("Outside")
    page.get_by_role("link", name="10.0.0.0", exact=True).click()
    expect(page.locator("#only")).to_have_text("10.0.0.0")
