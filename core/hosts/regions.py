"""What makes a region's registration valid."""

import base64
import re
from dataclasses import dataclass, field

from core import servers
from core.errors import Invalid
from core.messages import Phrase

BAD_NAME = Phrase("invalid_region.name", "The region needs a name, on one line.")
BAD_URL = Phrase(
    "invalid_source_url",
    "The URL must look like http://host:9090 or https://host/path, with no user name, query or spaces, "
    "and not name a link-local, multicast or unspecified address.",
)
MIXED_CREDENTIALS = Phrase("invalid_region.credentials", "Give a user name with its password, or a token alone.")
UNSENDABLE_TOKEN = Phrase("invalid_region.token", "The token may hold only printable ASCII characters.")


@dataclass(frozen=True)
class MetricsEndpoint:
    """How to read a region. `authorization` is the header's value, or empty."""

    url: str
    selector: str
    authorization: str = field(repr=False)
    tls_insecure: bool


def clean_name(name: str) -> str:
    try:
        return servers.clean_name(name)
    except Invalid:
        raise Invalid(BAD_NAME(), field="name") from None


def clean_url(url: str) -> str:
    """The server's base URL, also from that of its query route. Empty means that the region has no source."""
    try:
        return url.strip() and servers.clean_url(url).removesuffix("/api/v1/query").removesuffix("/api/v1")
    except Invalid:
        raise Invalid(BAD_URL(), field="sourceUrl") from None


def authorization(username: str, password: str, token: str) -> str:
    username, token = username.strip(), re.sub(r"(?i)^bearer +", "", token.strip())
    if bool(username) != bool(password) or (username and token):
        raise Invalid(MIXED_CREDENTIALS(), field="password")
    if not re.fullmatch(r"[ -~]*", token):
        raise Invalid(UNSENDABLE_TOKEN(), field="token")
    if username:
        return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()
    return token and f"Bearer {token}"
