from playwright.sync_api import expect

from tests.support.api import PASSWORD
from tests.support.browser import press, visit


def test_a_task_is_cancelled_and_then_retried_but_not_by_a_viewer(api, database, browse, fleet, dns):
    database.add_user("viewer", PASSWORD, "viewer")
    api.register(dns)
    gate = dns.hold(route="records")
    path = f"/tasks/{api.post('/api/refresh')['id']}"
    assert gate.arrived.wait(30)
    console, viewer = visit(browse(), path), visit(browse("viewer"), path)
    expect(viewer.locator("main button")).to_have_count(0)

    press(console, "Cancel the task")
    for page in (console, viewer):
        expect(page.locator(".facts")).to_contain_text("Cancelled")
        expect(page.locator("#failures")).to_contain_text("corp.test")
    expect(viewer.locator("main button")).to_have_count(0)

    gate.release()
    press(console, "Retry what failed")
    console.wait_for_url(lambda url: "/tasks/" in url and path not in url)
    expect(console.locator(".facts")).to_contain_text("Completed")
    expect(console.locator("main button")).to_have_count(0)
    api.assert_equals(fleet)
