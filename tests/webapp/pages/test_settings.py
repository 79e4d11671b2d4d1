from playwright.sync_api import expect

from scripts.client import Client
from tests.support.api import PASSWORD
from tests.support.browser import press, row, submit, toast, visit


def test_a_setting_out_of_range_is_refused_beside_its_field_and_a_good_one_saved(api, console):
    field = visit(console, "/settings").get_by_label("Agents synced at once")
    field.fill("99")
    press(console, "Save")
    expect(console.locator(".field", has=field)).to_contain_text("must be from 1 to 20")
    field.fill("7")
    press(console, "Save")
    expect(toast(console, "The settings are saved")).to_be_visible()
    assert api.get("/api/settings/base")["runtimeSyncConcurrency"] == 7


def test_a_new_user_of_a_new_role_makes_a_token_and_changes_the_password(api, console, browse):
    press(visit(console, "/settings/roles"), "Add a role")
    console.locator("dialog[open]").get_by_label("See zones and records").check()
    submit(console, name="Names", key="names")
    expect(row(console, "Names")).to_contain_text("1 permission")
    press(visit(console, "/settings/users"), "Add a user")
    console.locator("dialog[open]").get_by_label("Viewer").uncheck()
    console.locator("dialog[open]").get_by_label("Names").check()
    submit(console, username="nina", password=PASSWORD)
    expect(row(console, "nina")).to_contain_text("Names")

    page = visit(browse("nina"), "/settings/account")
    press(page, "Make a token")
    submit(page, name="backup")
    with Client(api.url, page.locator("#new-token[open] .mono").inner_text()) as script:
        assert script.get("/api/auth/me")["permissions"] == ["dns.read"]
    page.keyboard.press("Escape")
    expect(page.locator("#new-token .mono")).to_be_empty()
    press(page, "Change password")
    submit(page, old_password=PASSWORD, new_password="a longer secret", confirm_password="a longer secret")
    expect(toast(page, "The password is changed")).to_be_visible()

    press(row(console, "nina"), "Edit")
    submit(console, disabled=True)
    expect(row(console, "nina")).to_contain_text("Disabled")
    page.reload()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
