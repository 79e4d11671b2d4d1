from playwright.sync_api import expect

from scripts.fleet.metrics import round_of
from tests.support.api import PASSWORD
from tests.support.browser import press, row, submit, toast, visit
from tests.support.hosts import process


def test_processes_of_one_name_keep_their_rows_and_details_through_pages_and_updates(api, hosts, console, dns):
    hosts.add("north", *round_of("10.0.0.5", "app1", [process(pid, arg=f"-Dworker={pid}") for pid in range(100, 125)]))
    hosts.collect()
    keys = [f"row-{each['_row_key']}" for each in hosts.rows(search="java")]
    visit(console, "/hosts?q=java")
    expect(console.locator("#cards strong")).to_have_text(["1", "1", "0", "0"])
    expect(console.locator("#raw-counts dd")).to_have_text(["26", "1", "25", "0", "26"])

    def shown():
        return console.locator("main tbody tr").evaluate_all("rows => rows.map(row => row.id)")

    assert shown() == keys[:20]
    console.get_by_label("Next page").click()
    expect(console.locator("#pager")).to_contain_text("21–25 of 25")
    assert shown() == keys[20:]
    row(console, "-Dworker=123").locator("summary").click()
    with console.expect_response(console.url):
        api.register(dns)
    expect(console.get_by_text("-Dworker=123")).to_be_visible()
    expect(console.get_by_text("-Dworker=124")).to_be_hidden()
    exported = api.send("GET", "/api/hosts/display/series", params={"q": "java", "format": "csv"}).text
    assert exported.count("-Dworker=") == 25


def test_truncation_and_a_failed_region_are_shown_to_all_and_the_rows_to_admins_only(api, hosts, database, browse):
    hosts.configure(row_limit=4)
    hosts.add("north", *round_of("10.0.0.5", "app1", [process(pid, "secretd") for pid in range(5)]))
    api.post("/api/regions", {"name": "south"})
    hosts.collect()
    database.add_user("vera", PASSWORD, "viewer")
    page = visit(browse("vera"), "/hosts?q=secretd")
    expect(page.locator("#truncated")).to_contain_text("Only 2 of 6 rows")
    expect(page.locator("#regions header")).to_contain_text("Partly succeeded")
    expect(page.locator("#regions li", has_text="south")).to_contain_text("The region has no source.")
    assert "secretd" not in page.locator("main").inner_html()


def test_a_region_is_added_given_its_list_and_collected(api, hosts, console, fleet):
    source = fleet.add_region("north")
    source.push(round_of("10.0.0.5", "app1"))
    visit(console, "/hosts").get_by_role("link", name="Add a region").click()
    submit(console, name="north", sourceUrl=source.url)
    press(row(console, "north"), "Test")
    expect(toast(console, "The connection works")).to_be_visible()
    press(row(console, "north"), "Import the expected hosts")
    listed = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"ip\n10.0.0.5\n10.0.0.6\n"}
    console.locator("[name=file]").set_input_files(listed)
    submit(console)
    expect(toast(console, "Imported: 2")).to_be_visible()
    press(console, "Schedule and limits")
    submit(console, collect_interval_minutes=1438)
    expect(console.locator("#switches")).to_contain_text("Every 1,438 min")
    assert api.get("/api/hosts/config")["auto_sync_enabled"] is False

    press(visit(console, "/hosts"), "Collect now")
    console.get_by_text("1 missing").click()
    expect(console.locator("#regions .mono")).to_have_text("10.0.0.6")
    console.get_by_role("link", name="All hosts").click()
    expect(row(console, "app1")).to_contain_text("Reporting")
