"""What people do with their own accounts: signing in and out, passwords and API tokens."""

import uuid
from datetime import timedelta

from core import accounts as rules
from core.errors import Forbidden, Invalid, TooManyAttempts, Unauthorized
from core.messages import Phrase
from core.times import now
from db import accounts, audit, tokens, users
from db.app import transaction
from db.audit import Caller
from db.models.accounts import ApiToken, Login
from db.runtime import throttle

INCOMPLETE = Phrase("invalid_login", "Enter a user name and a password.")
UNKNOWN_PROVIDER = Phrase("invalid_login.provider", "The only provider is local.")
WRONG = Phrase("login_failed", "The user name or the password is wrong.")
THROTTLED = Phrase("login_throttled", "Too many attempts. Try again in {minutes} minutes.")
WRONG_OLD = Phrase("invalid_old_password", "The present password is wrong.")
MISMATCH = Phrase("invalid_password.mismatch", "The two new passwords differ.")
UNCHANGED = Phrase("invalid_password.unchanged", "The new password is the same as the present one.")
LOGIN_NEEDED = Phrase("permission_denied.api_token", "An API token cannot make another. Sign in with a password.")

# A name that no user has is not recorded: it is often a password, typed into the wrong box.
UNKNOWN_USER = "(unknown)"


def sign_in(username: str, password: str, address: str, provider: str = "local") -> tuple[str, Login]:
    """Returns the new login and its token."""
    if not username.strip() or not password:
        raise Invalid(INCOMPLETE())
    if provider.strip().lower() not in ("", "local"):
        raise Invalid(UNKNOWN_PROVIDER(), field="provider")
    _count_attempt(username, address)
    with transaction():
        user = accounts.lock_user_named(username)
        is_right = accounts.has_password(user, password)
        opened = accounts.open_login(user) if user and is_right and not user.disabled else None
        caller = Caller(user.id, user.username, address) if user else Caller(None, UNKNOWN_USER, address)
        if opened:
            audit.record(caller, "System", "User login", caller.username)
        else:
            reason = "unknown_user" if user is None else "user_disabled" if is_right else "wrong_password"
            audit.record(caller, "System", "User login", caller.username, "failed", error=reason)
    throttle.note_outcome(username, address, succeeded=bool(opened))
    if not opened:
        raise Unauthorized(WRONG())
    return opened


def sign_out(token: str, address: str | None) -> None:
    with transaction():
        if user := accounts.close_login(token):
            audit.record(Caller(user.id, user.username, address), "System", "User logout", user.username)


def change_password(caller: Caller, token: str, old_password: str, new_password: str, confirm_password: str) -> None:
    """Ends every login of the user but the one that `token` stands for."""
    rules.check_password(new_password, "new_password")
    if new_password != confirm_password:
        raise Invalid(MISMATCH(), field="confirm_password")
    if new_password == old_password:
        raise Invalid(UNCHANGED(), field="new_password")
    # Or whoever finds an open browser could guess the password here.
    _count_attempt(caller.username, caller.ip_address or "")
    with transaction():
        user = accounts.lock_user_named(caller.username)
        if user is None or not accounts.has_password(user, old_password):
            raise Invalid(WRONG_OLD(), field="old_password")
        accounts.set_password(user, new_password, keeping_token=token)
        audit.record(caller, "System", "Changed password", user.username)
    throttle.note_outcome(caller.username, caller.ip_address or "", succeeded=True)


def create_token(caller: Caller, asked_with: str, name: str, days: int | None) -> tuple[str, ApiToken]:
    """The token is returned this once. `asked_with` is the token of the request."""
    # Or revoking a leaked token would not end what was done with it.
    if caller.user_id is None or tokens.is_api_token(asked_with):
        raise Forbidden(LOGIN_NEEDED())
    name, expires_at = rules.clean_name(name, rules.BAD_TOKEN_NAME), now() + timedelta(days) if days else None
    with transaction():
        token, stored = tokens.add(users.get(caller.user_id), name, expires_at)
        audit.record(caller, "System", "Created API token", name, tokenId=stored.id, expiresAt=expires_at)
    return token, stored


def revoke_token(token_id: uuid.UUID, caller: Caller, *, of_anyone: bool = False) -> None:
    with transaction():
        stored = tokens.remove(token_id, None if of_anyone else caller.user_id)
        audit.record(caller, "System", "Revoked API token", stored.name, tokenId=stored.id, owner=stored.user.username)


def _count_attempt(username: str, address: str) -> None:
    if not throttle.admit(username, address):
        raise TooManyAttempts(THROTTLED(minutes=throttle.WINDOW_MINUTES))
