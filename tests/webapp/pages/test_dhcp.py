from datetime import UTC, datetime

from playwright.sync_api import expect

from scripts.fleet import Exclusion, Lease, Reservation
from tests.support.browser import press, row, submit, visit


def test_a_lease_is_reserved_from_its_row_and_the_scope_is_edited(api, console, dhcp):
    dhcp.change_scope("10.0.0.0/24", lease_seconds=5400)
    api.synced(dhcp)
    visit(console, f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}")
    press(row(console, "pc1"), "Reserve")
    submit(console, description="Reception")
    expect(console.locator(".map .reserved")).to_have_text("50")
    assert [(each.ip, each.mac, each.description) for each in dhcp.scope("10.0.0.0/24").reservations] == [
        ("10.0.0.50", "02005e000001", "Reception")
    ]

    press(console.locator(".heading"), "Edit")
    submit(console, name="Front office")
    expect(console.locator("h1")).to_have_text("Front office")
    assert dhcp.scope("10.0.0.0/24").lease_seconds == 5400
    press(console, "Deactivate")
    submit(console)
    expect(console.locator(".facts")).to_contain_text("Inactive")

    console.get_by_role("link", name="Exclusions").click()
    press(console, "Exclude a range")
    submit(console, startIp="10.0.0.60", endIp="10.0.0.62")
    expect(console.locator(".map .excluded")).to_have_text(["60", "61", "62"])
    press(console.locator(".heading"), "Delete")
    expect(console.locator("dialog[open]")).to_contain_text("1 lease, 1 reservation and 1 exclusion")
    console.get_by_label("type its name").fill("Front office")
    submit(console)

    press(console, "Add a scope")
    submit(
        console,
        name="Lab",
        subnet="10.0.8.0/21",
        startRange="10.0.8.9",
        endRange="10.0.15.9",
        defaultGateway="10.0.8.1",
    )
    console.get_by_label("Later addresses").click()
    expect(console.locator("#map h2")).to_contain_text("10.0.10.9 – 10.0.12.8")


def test_usage_counts_each_taken_address_of_the_pool_once(api, console, dhcp):
    leases = [Lease(f"10.0.0.{n}", f"02005e0000{n}", f"pc{n}") for n in range(13, 21)]
    leases.append(Lease("10.0.0.21", "02005e000021", "gone", expires=datetime(2020, 1, 1, tzinfo=UTC)))
    dhcp.put_scope(
        "10.0.0.0/24",
        name="Office",
        start="10.0.0.10",
        end="10.0.0.22",
        exclusions=[Exclusion("10.0.0.10", "10.0.0.11"), Exclusion("10.0.0.11", "10.0.0.12")],
        leases=leases,
        reservations=[Reservation(f"10.0.0.{n}", f"02005e0000{n}", f"pc{n}") for n in (10, 13, 22)],
    )
    api.synced(dhcp)
    visit(console, "/")
    expect(console.locator("#attention li")).to_contain_text(["Office is nearly full"])
    expect(console.locator("#attention .usage")).to_contain_text("9 / 10")
    console.get_by_role("link", name="Office is nearly full").click()
    expect(console.locator(".legend")).to_contain_text("Leased 7 Reserved 3 Declined 0 Excluded 2 Free 1")
