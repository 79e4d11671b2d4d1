"""Users and roles."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.accounts import is_signed_in, signed_in
from tests.support.api import PASSWORD, Api
from tests.support.audit import entries

USERS = "/api/settings/users"
ROLES = "/api/settings/roles"


def test_a_user_is_added_changed_disabled_and_deleted(api):
    user = api.post(USERS, {"username": " Ops.One ", "password": PASSWORD, "email": "ops@example.com "})
    assert (user["username"], user["role"], user["email"]) == ("Ops.One", "viewer", "ops@example.com")
    assert [role["key"] for role in user["directRoles"]] == ["viewer"]
    assert api.items(USERS, q="OPS@") == [user]
    path = f"{USERS}/{user['id']}"
    assert "dns.manage" in api.put(path, user | {"roleKeys": ["Operator "], "password": ""})["permissions"]
    token = Api(api.url).sign_in("ops.one", PASSWORD).token

    assert api.refusal("DELETE", path) == (400, "user_must_be_disabled")
    assert api.post(f"{path}/disabled", {"disabled": True})["disabled"]
    assert api.refusal("POST", "/api/auth/login", {"username": "ops.one", "password": PASSWORD})[0] == 401
    api.post(f"{path}/disabled", {"disabled": False})
    assert not is_signed_in(api, token)
    api.put(path, {"disabled": True})
    assert api.send("DELETE", path).status_code == 204
    assert api.refusal("PUT", path, {}) == (404, "user_not_found")

    promoted = entries(api, action="settings.user.update")[0]["detail"]
    assert (promoted["old"], promoted["new"]) == ({"roleKeys": ["viewer"]}, {"roleKeys": ["operator"]})
    assert entries(api, action="settings.user.delete")[0]["detail"]["old"]["username"] == "Ops.One"


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"username": "two words"}, (400, "invalid_username")),
        ({"username": "ADMIN"}, (409, "user_exists")),
        ({"password": "short"}, (400, "invalid_password")),
        ({"email": "nobody"}, (400, "invalid_email")),
        ({"roleKeys": ["root"]}, (400, "role_not_found")),
    ],
)
def test_an_unfit_user_is_neither_added_nor_saved(api, fields, refusal):
    assert api.refusal("POST", USERS, {"username": "ops", "password": PASSWORD} | fields) == refusal
    user = api.post(USERS, {"username": "ops", "password": PASSWORD})
    assert api.refusal("PUT", f"{USERS}/{user['id']}", {"displayName": "Changed"} | fields) == refusal
    assert api.items(USERS, q="ops") == [user]


def test_a_password_set_by_an_admin_ends_the_logins_and_the_tokens(api):
    ops = signed_in(api, "ops")
    token = ops.post("/api/auth/tokens", {"name": "backup"})["token"]
    api.put(f"{USERS}/{ops.id}", {"password": "another one"})
    assert not is_signed_in(api, ops.token)
    assert not is_signed_in(api, token)
    ops.sign_in("ops", "another one")


def test_the_last_admin_cannot_be_locked_out(api):
    own = f"{USERS}/{api.get('/api/auth/me')['id']}"
    assert api.refusal("POST", f"{own}/disabled", {"disabled": True}) == (400, "disable_self_forbidden")
    assert api.refusal("DELETE", own) == (400, "delete_self_forbidden")
    assert api.refusal("PUT", own, {"roleKeys": ["viewer"]}) == (400, "default_admin_protected")
    api.post(ROLES, {"key": "people", "name": "People", "permissions": ["settings.users.manage"]})
    assert signed_in(api, "hr", "people").refusal("PUT", own, {"disabled": True}) == (400, "default_admin_protected")


def test_two_admins_who_step_down_at_once_leave_one(api, database):
    admins = [signed_in(api, name, "admin") for name in ("one", "two")]

    def step_down(admin):
        return admin.send("PUT", f"{USERS}/{admin.id}", json={"roleKeys": ["viewer"]}).status_code

    try:
        for _ in range(5):
            database.rows("UPDATE users SET role_keys = '{admin}', disabled = (username = 'admin')")
            with ThreadPoolExecutor() as pool:
                assert sorted(pool.map(step_down, admins)) == [200, 400]
    finally:
        database.rows("UPDATE users SET disabled = false")


def test_a_custom_role_takes_effect_at_once_and_keeps_its_users_under_a_new_key(api):
    role = api.post(ROLES, {"key": " DNS-Team", "name": "DNS team", "permissions": ["DNS.manage"]})
    assert (role["key"], role["permissions"], role["builtin"]) == ("dns-team", ["dns.manage", "dns.read"], False)
    assert [each["key"] for each in api.items(ROLES)] == ["admin", "operator", "viewer", "dns-team"]
    ops = signed_in(api, "ops", "dns-team")
    assert ops.items("/api/dns/zones") == []
    assert ops.refusal("GET", "/api/servers") == (403, "permission_denied")
    assert [name for name, rows in ops.get("/api/state").items() if rows is not None] == ["zones", "records"]

    path = f"{ROLES}/{role['id']}"
    api.put(path, role | {"key": "servers", "permissions": ["servers.read"]})
    assert ops.items("/api/servers") == []
    assert ops.refusal("GET", "/api/dns/zones") == (403, "permission_denied")
    assert ops.get("/api/auth/me")["role"] == "servers"
    assert api.refusal("DELETE", path) == (409, "role_in_use")
    api.put(f"{USERS}/{ops.id}", {"roleKeys": []})
    api.delete(path)
    assert len(api.items(ROLES)) == 3


def test_unfit_roles_and_changes_to_built_in_ones_are_refused(api):
    role = {"key": "team", "name": "Team"}
    assert api.refusal("POST", ROLES, role | {"key": "1st"}) == (400, "invalid_role_key")
    assert api.refusal("POST", ROLES, role | {"name": " "}) == (400, "invalid_role_name")
    assert api.refusal("POST", ROLES, role | {"permissions": ["dns.own"]}) == (400, "invalid_permission")
    assert api.refusal("POST", ROLES, role | {"key": "admin"}) == (409, "role_exists")
    api.post(ROLES, role)
    assert api.refusal("POST", ROLES, role) == (409, "role_exists")
    admin = api.items(ROLES)[0]
    assert api.refusal("PUT", f"{ROLES}/{admin['id']}", admin) == (404, "role_not_found")
    assert api.refusal("DELETE", f"{ROLES}/{admin['id']}") == (404, "role_not_found")
    offered = {each["key"] for each in api.get("/api/settings/permissions")["items"]}
    assert offered == set(admin["permissions"]) - {"hosts.inspect"}
    assert api.refusal("POST", ROLES, role | {"permissions": ["hosts.inspect"]}) == (400, "invalid_permission")
