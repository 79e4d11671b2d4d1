"""The rules of webhooks. Signatures follow the Standard Webhooks specification."""

import base64
import hmac
import re
import secrets
from datetime import timedelta
from urllib.parse import quote, urlsplit

from core import servers
from core.errors import Invalid
from core.messages import Phrase

NOTIFICATION = "notification"
FINDING = "finding"
TOPICS = (NOTIFICATION, FINDING)

# The waits between attempts. Together they outlast a night.
BACKOFF = tuple(timedelta(seconds=wait) for wait in (5, 30, 120, 600, 1800, 3600, 3 * 3600, 12 * 3600))
MOST_ATTEMPTS = len(BACKOFF) + 1
SECRET_PREFIX = "whsec_"
SHORTEST_SECRET = 16

BAD_URL = Phrase("invalid_webhook.url", "The URL must look like https://host/path, with no user name or spaces.")
BAD_SECRET = Phrase(
    "invalid_webhook.secret", "The secret needs at least {least} characters, or is whsec_ and as many bytes in base64."
)


def clean_url(url: str) -> str:
    """Unlike a server's, it keeps its query and its last slash."""
    try:
        parts = urlsplit(url.strip())
        origin = servers.clean_url(f"{parts.scheme}://{parts.netloc}")
    except ValueError:
        raise Invalid(BAD_URL(), field="url") from None
    except Invalid as refusal:
        is_forbidden = refusal.message.code == servers.FORBIDDEN_ADDRESS.code
        raise Invalid(refusal.message if is_forbidden else BAD_URL(), field="url") from None
    if parts.scheme not in ("http", "https") or re.search(r"\s", url.strip()):
        raise Invalid(BAD_URL(), field="url")
    rest = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return origin + quote(rest, safe="/?%:@!$&'()*+,;=")


def origin_of(url: str) -> str:
    """The part that may be shown. The rest often holds the receiver's token."""
    return "{}://{}".format(*urlsplit(url))


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def clean_secret(secret: str) -> str:
    try:
        if len(_key(secret.strip())) < SHORTEST_SECRET:
            raise ValueError
    except ValueError:
        raise Invalid(BAD_SECRET(least=SHORTEST_SECRET), field="secret") from None
    return secret.strip()


def signed_headers(secret: str, delivery_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    digest = hmac.digest(_key(secret), f"{delivery_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": delivery_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def _key(secret: str) -> bytes:
    if secret.startswith(SECRET_PREFIX):
        return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    return secret.encode()
