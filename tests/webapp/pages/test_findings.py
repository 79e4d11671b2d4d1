from msgspec.structs import replace
from playwright.sync_api import expect

from db.app import transaction
from db.capacity import sample_usage
from scripts.fleet import Lease, Record
from tests.support.api import PASSWORD
from tests.support.browser import press, row, visit
from tests.support.findings import refreshed
from tests.support.history import Past, lease


def test_a_finding_appears_shows_its_evidence_is_dismissed_and_clears(api, database, browse, dns):
    gone = Record("gone", "CNAME", "<i>old</i>.corp.test.")
    api.synced(dns)
    page = visit(browse(), "/findings")
    expect(page.locator(".empty")).to_contain_text("No findings")

    dns.change_zone("corp.test", add=[gone])
    api.refresh()
    finding = row(page, "gone.corp.test is an alias of <i>old</i>.corp.test")
    finding.locator("summary").click()
    expect(finding.locator(".evidence li").last).to_contain_text("Absent <i>old</i>.corp.test")

    database.add_user("viewer", PASSWORD, "viewer")
    theirs = row(visit(browse("viewer", locale="zh-CN"), "/findings"), "悬空的 CNAME")
    expect(theirs).to_be_visible()
    expect(theirs.get_by_role("button")).to_have_count(0)

    press(finding, "Dismiss")
    expect(finding).to_have_count(0)
    page.locator("[name=state]").select_option("dismissed")
    expect(finding).to_contain_text("Dismissed by admin")
    dns.change_zone("corp.test", remove=[gone])
    api.refresh()
    expect(finding).to_have_count(0)


def test_a_scope_charts_its_usage_and_offers_a_free_address_for_a_reservation(api, console, dhcp):
    api.register(dhcp)
    refreshed(api)
    dhcp.change_scope("10.0.0.0", leases=[Lease(f"10.0.0.{n}", f"02005e00000{n}") for n in (2, 3, 5)])
    refreshed(api)
    page = visit(console, f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}")
    page.get_by_role("link", name="Capacity").click()

    expect(page.locator(".chart rect title")).to_have_text(["1 / 253", "3 / 253"])
    press(page.locator("#free"), "10.0.0.4")
    expect(page.locator("dialog[open] [name=ip]")).to_have_value("10.0.0.4")


def test_the_chart_draws_no_line_across_a_time_without_reads(api, console):
    dhcp = Past("dhcp1")
    dhcp.description = replace(dhcp.description, start_range="10.0.0.50", end_range="10.0.0.53")
    for at in (100, 101, 102, 110, 140, 141, 150, 180):
        dhcp.read(at, *(lease(f"0{n}", ip=f"10.0.0.5{n}") for n in range(1 + (at > 101))))
        with transaction():
            sample_usage(None)
    page = visit(console, f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}")
    page.get_by_role("link", name="Capacity").click()

    expect(page.locator(".chart .line")).to_have_count(3)
    expect(page.locator(".chart figcaption")).to_contain_text("the scope was not read")
