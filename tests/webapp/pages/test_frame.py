"""Signing in, what each role sees, and what protects a browser."""

import re

import pytest
import requests
from playwright.sync_api import expect

from scripts.fleet import Lease
from tests.support.api import PASSWORD
from tests.support.browser import press, row, visit


@pytest.fixture
def cookies(stack, api):
    """A client that is signed in as a browser is."""
    with requests.Session() as client:
        client.trust_env = False
        token = re.compile('csrf-token" content="(.*?)"')
        client.csrf = lambda path="/login": token.search(client.get(stack.url + path).text)[1]
        form = {"username": "admin", "password": PASSWORD, "csrf_token": client.csrf()}
        client.signed_in = client.post(f"{stack.url}/login?next=//elsewhere.test", form, allow_redirects=False)
        yield client


def test_signing_in_keeps_the_name_after_a_mistake_and_leads_to_the_page_that_was_asked_for(browse):
    page = browse(None)
    page.goto("/dns?q=corp")
    page.get_by_label("User name").fill("admin")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The user name or the password is wrong.")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("/dns?q=corp")

    page.get_by_label("Account").click()
    press(page, "Sign out")
    page.wait_for_url(re.compile("/login"))
    page.goto("/agents")
    assert "/login" in page.url


def test_the_cookie_is_hidden_from_scripts_and_a_sign_in_leads_to_no_other_site(cookies):
    assert cookies.signed_in.headers["Location"] == "/"
    assert "HttpOnly" in cookies.signed_in.headers["Set-Cookie"]
    assert "SameSite=Lax" in cookies.signed_in.headers["Set-Cookie"]


def test_the_cookie_is_secure_behind_a_tls_proxy(api):
    assert "Secure" in api.send("GET", "/login", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]


def test_a_write_with_the_cookie_needs_the_csrf_token(cookies, stack, database):
    url = f"{stack.url}/api/refresh"
    for headers in ({}, {"X-CSRFToken": "made up"}):
        assert cookies.post(url, headers=headers).json()["error"] == "csrf_failed"
    assert database.count("tasks") == 0
    assert cookies.post(url, headers={"X-CSRFToken": cookies.csrf("/")}).status_code == 202


def test_a_sign_in_needs_the_csrf_token_too(api):
    assert api.send("POST", "/login", data={"username": "admin", "password": PASSWORD}).status_code == 403


def test_refusals_are_in_the_browsers_language_and_for_scripts_in_the_configured_one(cookies, stack, api):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
    assert "区域" in cookies.get(f"{stack.url}/api/dns/zones/0", headers=chinese).json()["message"]
    assert api.send("GET", "/api/dns/zones/0", headers=chinese).json()["message"] == "There is no such zone."


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_opens_with_a_bearer_token_with_no_data_and_with_some(api, dns, dhcp, language):
    def crawl():
        seen, waiting = set(), {"/"}
        while waiting:
            seen.add(path := waiting.pop())
            response = api.send("GET", path, headers={"Accept-Language": language}, allow_redirects=False)
            assert response.status_code == 200, path
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert not re.search(r'(src|href)="(https?:)?//', response.text)
            waiting |= set(re.findall(r'<a [^>]*href="(/(?!api/)[^"?#]*)', response.text)) - seen
        return seen

    assert crawl() >= {"/dns", "/dhcp", "/tasks/audit", "/agents", "/settings/roles"}
    api.synced(dns), api.synced(dhcp)
    assert crawl() >= {
        f"/dns/zones/{api.zone('corp.test')['id']}",
        f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}/exclusions",
    }


@pytest.mark.parametrize(
    ("path", "status"),
    [("/nowhere", 404), ("/dns/zones/x", 404), ("/dns?page=x", 400), ("/dns?sort=x", 400), ("/tasks?q=%00", 400)],
)
def test_a_wrong_url_gets_a_page_that_says_so(api, path, status):
    response = api.send("GET", path)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "text/html; charset=utf-8")


def test_a_viewer_gets_no_control_that_changes_anything(api, database, browse, dns, dhcp):
    api.synced(dns), api.synced(dhcp)
    database.add_user("vera", PASSWORD, "viewer")
    page = browse("vera")
    zone, scope = f"/dns/zones/{api.zone('corp.test')['id']}", f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}"
    for path, shown in {
        "/dns": "corp.test",
        zone: "10.0.0.7",
        scope: "pc1",
        "/agents": "dc1",
        "/settings": "300",
    }.items():
        page.goto(path)
        expect(page.locator("main")).to_contain_text(shown)
        expect(page.locator("main :is(button, #export, input:not([name=q])), dialog, #refresh-all")).to_have_count(0)


def test_a_page_that_the_role_lacks_is_out_of_the_navigation_and_says_why(api, database, browse):
    api.post("/api/settings/roles", {"key": "names", "name": "Names", "permissions": ["dns.read"]})
    database.add_user("nina", PASSWORD, "names")
    page = browse("nina")
    expect(page.locator(".sidebar").get_by_role("link", name="DNS", exact=False).last).to_be_visible()
    expect(page.locator(".sidebar a[href='/dhcp']")).to_have_count(0)
    assert page.goto("/dhcp").status == 403
    expect(page.locator("main")).to_contain_text("This needs the permission dhcp.read.")


def test_a_host_name_that_is_markup_stays_text(api, console, dhcp):
    name = "\"'><img src=x onerror=alert(1)>{ip}"
    dhcp.put_scope("10.0.0.0/24", name=name, leases=[Lease("10.0.0.50", "02005e000001", name)])
    api.synced(dhcp)
    visit(console, f"/dhcp/scopes/{api.scope('10.0.0.0')['id']}")
    expect(console.locator("h1")).to_have_text(name)
    press(row(console, name), "Release")
    expect(console.locator("dialog[open]")).to_contain_text(name)
    expect(console.locator("main img, dialog img")).to_have_count(0)


def test_language_theme_and_times_follow_the_browser_until_they_are_chosen(database, browse):
    page = browse(locale="zh-CN", color_scheme="dark", timezone_id="Asia/Kathmandu")
    database.rows("UPDATE audit SET ts = '2026-03-01 08:00Z'")
    page.goto("/tasks/audit")
    expect(page.locator("h1")).to_have_text("任务与审计")
    expect(page.locator("tbody time").first).to_have_text("2026-03-01 13:45:00")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
    page.get_by_label("账号").click()
    press(page, "浅色")
    press(page, "English")
    expect(page.locator("h1")).to_have_text("Tasks and audit")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "light")
