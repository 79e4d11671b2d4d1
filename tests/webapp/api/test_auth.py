"""Signing in and out, passwords and API tokens."""

import pytest

from tests.support.accounts import is_signed_in, signed_in
from tests.support.api import PASSWORD, Api
from tests.support.audit import entries

TOKENS = "/api/auth/tokens"


def attempt(api, username, password):
    return api.refusal("POST", "/api/auth/login", {"username": username, "password": password})


def change(client, old, new, again=None):
    passwords = {"old_password": old, "new_password": new, "confirm_password": again or new}
    return client.refusal("POST", "/api/auth/change-password", passwords)


def test_sign_ins_and_outs_are_audited_whether_they_work_or_not(api):
    assert attempt(api, "admin", "") == (400, "invalid_login")
    assert attempt(api, "admin", "wrong") == attempt(api, "nobody", "wrong") == (401, "login_failed")
    login = api.post("/api/auth/login", {"username": " ADMIN ", "password": PASSWORD})
    assert (login["user"]["role"], login["provider"]) == ("admin", "local")
    for _ in range(2):
        assert Api(api.url, login["token"]).post("/api/auth/logout") == {"status": "ok"}
    assert not is_signed_in(api, login["token"])
    assert [(e["user"], e["action"], e["result"], e["detail"].get("error")) for e in entries(api)] == [
        ("admin", "User login", "failed", "wrong_password"),
        ("(unknown)", "User login", "failed", "unknown_user"),
        ("admin", "User login", "success", None),
        ("admin", "User logout", "success", None),
    ]


def test_guessing_is_throttled_for_that_account_alone(api, database):
    database.add_user("ops", PASSWORD, "viewer")
    assert {attempt(api, name, "wrong")[0] for name in ("ops", " OPS") * 5} == {401}
    assert attempt(api, "ops", PASSWORD) == (429, "login_throttled")
    assert attempt(api, "admin", PASSWORD) == (200, None)


@pytest.mark.parametrize(
    ("ageing", "lives"),
    [
        ("expires_at = now()", False),
        ("last_seen_at = now() - interval '13 hours'", False),
        ("last_seen_at = now() - interval '11 hours'", True),
    ],
)
def test_a_login_ends_with_age_or_idleness(api, database, ageing, lives):
    ops = signed_in(api, "ops")
    database.rows(f"UPDATE logins SET {ageing} WHERE user_id = %(id)s", id=ops.id)
    assert is_signed_in(api, ops.token) == lives
    if lives:
        assert database.value("SELECT now() - last_seen_at < '1 hour' FROM logins WHERE user_id = %(id)s", id=ops.id)


def test_changing_a_password_ends_the_other_logins(api):
    ops = signed_in(api, "ops")
    elsewhere = Api(api.url).sign_in("ops", PASSWORD).token
    script = ops.post(TOKENS, {"name": "backup"})["token"]
    assert change(ops, "wrong", "new password") == (400, "invalid_old_password")
    for new, again in (("short", None), ("new password", "new passwort"), (PASSWORD, None)):
        assert change(ops, PASSWORD, new, again) == (400, "invalid_password")
    assert is_signed_in(api, elsewhere)

    assert change(ops, PASSWORD, "新的 password") == (200, None)
    assert [is_signed_in(api, token) for token in (ops.token, script, api.token, elsewhere)] == [True] * 3 + [False]
    assert (attempt(api, "ops", PASSWORD)[0], attempt(api, "ops", "新的 password")[0]) == (401, 200)


def test_an_api_token_acts_as_its_user_until_it_is_revoked(api):
    ops = signed_in(api, "ops")
    made = ops.post(TOKENS, {"name": " nightly  backup"})
    script = Api(api.url, made.pop("token"))
    assert ops.items(TOKENS) == [made]
    assert script.get("/api/auth/me")["username"] == "ops"
    assert script.refusal("POST", "/api/refresh") == (403, "permission_denied")
    assert script.refusal("POST", TOKENS, {"name": "another"}) == (403, "permission_denied")
    assert "lastUsedAt" in api.items("/api/settings/tokens", q="ops")[0]
    assert ops.refusal("POST", TOKENS, {"name": "Nightly backup"}) == (409, "token_name_exists")
    assert ops.refusal("POST", TOKENS, {}) == (400, "invalid_token_name")

    assert api.items(TOKENS) == []
    assert api.refusal("DELETE", f"{TOKENS}/{made['id']}") == (404, "token_not_found")
    ops.delete(f"{TOKENS}/{made['id']}")
    assert not is_signed_in(api, script.token)


def test_an_api_token_ends_by_expiry_by_an_admin_or_with_its_user(api, database):
    ops = signed_in(api, "ops")
    made = [ops.post(TOKENS, {"name": f"for {days}", "expiresInDays": days}) for days in (1, 30, None)]

    def living():
        return [is_signed_in(api, each["token"]) for each in made]

    database.rows("UPDATE api_tokens SET expires_at = expires_at - interval '25 hours'")
    assert living() == [False, True, True]
    api.delete(f"/api/settings/tokens/{made[1]['id']}")
    assert living() == [False, False, True]
    api.put(f"/api/settings/users/{ops.id}", {"disabled": True})
    assert living() == [False] * 3
