"""What admins do with other people's accounts."""

import uuid
from collections.abc import Mapping
from typing import Any

from core import accounts as rules
from core.errors import Invalid, NotFound
from core.messages import Phrase
from db import accounts, audit, roles, tokens, users
from db.app import transaction
from db.audit import Caller
from db.models.accounts import User

DISABLE_SELF = Phrase("disable_self_forbidden", "You cannot disable your own account.")
DELETE_SELF = Phrase("delete_self_forbidden", "You cannot delete your own account.")
DISABLE_FIRST = Phrase("user_must_be_disabled", "Disable the user before deleting it.")
LAST_ADMIN = Phrase("default_admin_protected", "This is the last admin. Give another user the admin role first.")

DEFAULT_ROLES = ["viewer"]


def create(fields: Mapping[str, Any], caller: Caller) -> uuid.UUID:
    username = rules.clean_username(fields.get("username", ""))
    password = rules.check_password(fields.get("password", ""))
    with transaction():
        users.lock_all()
        user = accounts.add_user(username, password, DEFAULT_ROLES)
        users.save(user)
        _assign(user, fields)
        _note(caller, "create", user, {}, _audited(user))
    return user.id


def update(user_id: uuid.UUID, fields: Mapping[str, Any], caller: Caller, token: str, action: str = "update") -> None:
    """Fields that are left out keep their values, and so does a blank password. `token` is the caller's login."""
    if fields.get("disabled") and user_id == caller.user_id:
        raise Invalid(DISABLE_SELF(), field="disabled")
    with transaction():
        users.lock_all()
        user = users.get(user_id)
        old = _audited(user)
        _assign(user, fields)
        if not users.has_admin():
            raise Invalid(LAST_ADMIN())
        reset = _reset(user, fields["password"], token) if fields.get("password") else {}
        if user.disabled:
            accounts.close_logins(user)
        _note(caller, action, user, old, _audited(user) | reset)


def delete(user_id: uuid.UUID, caller: Caller) -> None:
    if user_id == caller.user_id:
        raise Invalid(DELETE_SELF())
    with transaction():
        users.lock_all()
        user = users.get(user_id)
        if not user.disabled:
            raise Invalid(DISABLE_FIRST())
        users.remove(user)
        _note(caller, "delete", user, _audited(user), {})


def reset_password(username: str, password: str, caller: Caller) -> list[str]:
    """Let a user back in, even a disabled one. Returns the names of the API tokens that this revoked."""
    with transaction():
        user = accounts.lock_user_named(username)
        if user is None:
            raise NotFound(users.NOT_FOUND())
        old, user.disabled = _audited(user), False
        reset = _reset(user, password)
        _note(caller, "reset_password", user, old, _audited(user) | reset)
    return list(reset["revokedTokens"])


def _assign(user: User, fields: Mapping[str, Any]) -> None:
    role_keys = rules.clean_keys(fields.get("role_keys", user.role_keys)) or DEFAULT_ROLES
    roles.require_known(role_keys)
    user.role_keys = role_keys
    user.username = rules.clean_username(fields.get("username", user.username))
    user.email = rules.clean_email(fields.get("email", user.email))
    user.display_name = " ".join(fields.get("display_name", user.display_name).split())
    user.disabled = fields.get("disabled", user.disabled)
    users.save(user)


def _reset(user: User, password: str, keeping_token: str = "") -> dict[str, Any]:
    """A password is reset when the account may be in other hands, so its API tokens go too."""
    accounts.set_password(user, rules.check_password(password), keeping_token=keeping_token)
    return {"passwordChanged": True, "revokedTokens": tokens.remove_all(user)}


def _audited(user: User) -> dict[str, Any]:
    return {
        "username": user.username,
        "email": user.email,
        "displayName": user.display_name,
        "roleKeys": user.role_keys,
        "disabled": user.disabled,
    }


def _note(caller: Caller, action: str, user: User, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    audit.record(caller, "System", f"settings.user.{action}", user.username, userId=user.id, **audit.changes(old, new))
