"""What makes a server's registration valid."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from core.addresses import bracketed, unmapped
from core.errors import Invalid
from core.messages import Phrase

DNS = "DNS"
DHCP = "DHCP"

# The kinds of server: a Windows agent, any DNS server by zone transfer, and Kea.
AGENT = "agent"
AXFR = "axfr"
KEA = "kea"

MISSING_NAME = Phrase("invalid_server.name", "The server needs a name, on one line.")
UNKNOWN_ROLE = Phrase("invalid_server.role", "The role must be DNS or DHCP.")
UNSENDABLE_KEY = Phrase("invalid_server.key", "The API key may hold only printable ASCII characters.")
BAD_URL = Phrase(
    "invalid_agent_url",
    "The URL must look like http://host:8460, https://host/path or dns://host, with no user name, query or spaces.",
)
FORBIDDEN_ADDRESS = Phrase(
    "invalid_agent_url.address", "{address} is a link-local, multicast or unspecified address, which no server has."
)

DNS_PORT = 53
_DEFAULT_PORTS = {"http": 80, "https": 443, "dns": DNS_PORT}


@dataclass(frozen=True)
class Endpoint:
    """How to reach a server. `legacy` is None until the agent has said which kind it is."""

    role: str
    url: str
    key: str = field(repr=False)
    tls_insecure: bool
    legacy: bool | None = None
    calls_per_second: int | None = None
    kind: str = AGENT
    zones: tuple[str, ...] = ()


def clean_name(name: str) -> str:
    if not name.strip() or re.search(r"[\x00-\x1f\x7f]", name.strip()):
        raise Invalid(MISSING_NAME(), field="name")
    return name.strip()


def clean_role(role: str) -> str:
    if role.strip().upper() not in (DNS, DHCP):
        raise Invalid(UNKNOWN_ROLE(), field="role")
    return role.strip().upper()


def clean_key(key: str) -> str:
    if not re.fullmatch(r"[ -~]*", key.strip()):
        raise Invalid(UNSENDABLE_KEY(), field="apiKey")
    return key.strip()


def clean_url(url: str) -> str:
    """One spelling per URL, so that a server cannot be registered twice."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise Invalid(BAD_URL(), field="agentUrl") from None
    plain = re.fullmatch(r"[\w.:-]+", host) and not re.search(r"[\s?#@\x00-\x1f]", url.strip())
    has_stray_path = parts.scheme == "dns" and parts.path.strip("/")
    if parts.scheme not in _DEFAULT_PORTS or not plain or port == 0 or has_stray_path:
        raise Invalid(BAD_URL(), field="agentUrl")
    if is_forbidden_address(host):
        raise Invalid(FORBIDDEN_ADDRESS(address=host), field="agentUrl")
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{bracketed(host)}{suffix}{parts.path.rstrip('/')}"


def is_forbidden_address(host: str) -> bool:
    """Link-local addresses are where cloud machines keep their credentials."""
    with suppress(ValueError):
        address = unmapped(ip_address(host))
        return address.is_link_local or address.is_multicast or address.is_unspecified
    return False
