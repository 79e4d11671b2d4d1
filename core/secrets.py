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
def derived_key(purpose: str, secret: str | None = None) -> bytes:
    """32 bytes for one use of the secret key. The derivation is slow, because people may choose the key."""
    secret = secret or required(config().secret_key, "NETLEDGER_SECRET_KEY")
    return hashlib.scrypt(secret.encode(), salt=f"netledger:{purpose}".encode(), n=2**13, r=8, p=1, dklen=32)


def key_fingerprint(secret: str | None = None) -> str:
    """Of this key, or of the configured one. It tells keys apart, and is safe to store."""
    return derived_key("fingerprint", secret).hex()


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
