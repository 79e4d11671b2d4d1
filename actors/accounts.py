"""Signing in."""

from core.errors import Invalid, TooManyAttempts, Unauthorized
from core.messages import Phrase
from db import accounts
from db.app import transaction
from db.models.accounts import Login
from db.runtime import throttle

INCOMPLETE = Phrase("invalid_login", "Enter a user name and a password.")
UNKNOWN_PROVIDER = Phrase("invalid_login.provider", "The only provider is local.")
WRONG = Phrase("login_failed", "The user name or the password is wrong.")
THROTTLED = Phrase("login_throttled", "Too many attempts. Try again in {minutes} minutes.")


def sign_in(username: str, password: str, address: str, provider: str = "local") -> tuple[str, Login]:
    """Returns the new login and its token."""
    username = username.strip().lower()
    if not username or not password:
        raise Invalid(INCOMPLETE())
    if provider.strip().lower() not in ("", "local"):
        raise Invalid(UNKNOWN_PROVIDER(), field="provider")
    if not throttle.admit(username, address):
        raise TooManyAttempts(THROTTLED(minutes=throttle.WINDOW_MINUTES))
    with transaction():
        user = accounts.authenticate(username, password)
        opened = user and accounts.open_login(user)
    throttle.note_outcome(username, address, succeeded=bool(opened))
    if not opened:
        raise Unauthorized(WRONG())
    return opened
