"""Every route against every role, and against no login. New routes join by being in the URL map."""

import re

import pytest

from core.permissions import BUILTIN_ROLES
from tests.support.accounts import signed_in
from tests.support.api import Api
from tests.support.routes import all_routes
from webapp.access import ANY_USER, ANYONE
from webapp.app import create_app

PERMISSIONS = BUILTIN_ROLES["admin"]
PUBLIC = re.compile(
    r"/api/(auth/(login|logout|providers)|health|public/base)|/(login|favicon\.svg|(assets|bootstrap|static)/.*)"
)
OWN_ACCOUNT = re.compile(r"/api/auth/.*|/login")
# Spelled out apart from the product's own table, so that a slip in either shows.
MAY = {
    "admin": lambda permission: True,
    "operator": lambda permission: not re.fullmatch(r"settings\..*\.manage|hosts\.inspect", permission),
    "viewer": lambda permission: permission.endswith(".read"),
    "dns-team": lambda permission: permission in ("dns.manage", "dns.read"),
}


@pytest.fixture(scope="module")
def routes(app):
    # Signing out comes last.
    return sorted(all_routes(), key=lambda route: route.rule.rule.endswith("/logout"))


def outcomes(client, routes):
    """No body is fit to be acted on."""
    return {str(route): route.send(client, route.path(), data=b"{")[0] for route in routes}


def test_every_route_declares_a_fitting_permission(routes):
    assert [str(route) for route in routes if route.permission not in {*PERMISSIONS, ANY_USER, ANYONE}] == []
    assert [
        str(route) for route in routes if route.permission == ANYONE and not PUBLIC.fullmatch(str(route.rule))
    ] == []
    writes = [route for route in routes if route.method != "GET" and not OWN_ACCOUNT.fullmatch(str(route.rule))]
    assert [str(route) for route in writes if not route.permission.endswith(".manage")] == []


@pytest.mark.parametrize("role", MAY)
def test_a_role_gets_through_exactly_where_it_may(api, routes, role):
    api.post("/api/settings/roles", {"key": "dns-team", "name": "DNS team", "permissions": ["dns.manage"]})
    answers = outcomes(signed_in(api, "walker", role), routes)
    closed = {str(route) for route in routes if route.permission in PERMISSIONS and not MAY[role](route.permission)}
    refused = {name for name, answer in answers.items() if answer.status_code == 403}
    # A route for any user may ask for more once it knows which subject is wanted. Each built-in role reads them all.
    excused = {str(route) for route in routes if route.permission == ANY_USER and role == "dns-team"}
    # The sign-in form refuses everyone who lacks its CSRF token.
    assert refused - excused == closed | {"POST /login"}
    assert [name for name, answer in answers.items() if answer.status_code == 401 or answer.status_code >= 500] == []


@pytest.mark.parametrize("token", [None, "made-up", "netledger.made-up"])
def test_without_a_login_only_the_public_routes_answer(api, routes, token):
    answers = outcomes(Api(api.url, token), routes)
    sent_to_sign_in = {
        name
        for name, answer in answers.items()
        if answer.status_code == 401 or answer.headers.get("Location", "").startswith("/login")
    }
    assert sent_to_sign_in == {str(route) for route in routes if route.permission != ANYONE}


def test_a_route_that_declares_nothing_is_closed_even_to_an_admin(api):
    app = create_app()
    app.add_url_rule("/api/forgotten", "forgotten", lambda: "open")
    assert app.test_client().get("/api/forgotten", headers={"Authorization": f"Bearer {api.token}"}).status_code == 403
