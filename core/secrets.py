"""Encryption of stored credentials, and the tokens that stand for a login."""

import base64
import hashlib
import secrets
from functools import cache

from cryptography.fernet import Fernet, InvalidToken

from core.config import config, required
from core.errors import SourceFailure
from core.messages import Phrase

WRONG_SECRET_KEY = Phrase(
    "wrong_secret_key",
    "The stored credentials were encrypted with another NETLEDGER_SECRET_KEY. Restore that key, or enter them again.",
)


@cache
def derived_key(purpose: str) -> bytes:
    """32 bytes for one use of the secret key. The derivation is slow, because people may choose the key."""
    secret = required(config().secret_key, "NETLEDGER_SECRET_KEY")
    return hashlib.scrypt(secret.encode(), salt=f"netledger:{purpose}".encode(), n=2**13, r=8, p=1, dklen=32)


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derived_key("credentials")))


def encrypt(text: str) -> str | None:
    return _cipher().encrypt(text.encode()).decode() if text else None


def decrypt(encrypted: str | None) -> str:
    try:
        return _cipher().decrypt(encrypted).decode() if encrypted else ""
    except InvalidToken:
        raise SourceFailure(WRONG_SECRET_KEY()) from None


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
