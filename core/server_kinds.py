"""What each kind of server needs in its registration."""

import re
from collections.abc import Iterable

from core import tsig
from core.errors import Invalid
from core.messages import Phrase
from core.servers import AGENT, AXFR, DHCP, DNS, KEA, clean_key

UNKNOWN_KIND = Phrase("invalid_server.kind", "The kind must be agent, axfr or kea.")
WRONG_ROLE = Phrase("invalid_server.kind_role", "A server of the kind {kind} must have the role {role}.")
WRONG_SCHEME = Phrase(
    "invalid_agent_url.scheme", "Zone transfer needs a URL such as dns://host:53. Agents and Kea need http or https."
)
BAD_LOGIN = Phrase("invalid_server.kea_login", "Give Kea's login as user:password, on one line.")
ZONES_NEEDED = Phrase("invalid_server.zones_needed", "List the zones to transfer: a DNS server cannot list its own.")
ZONES_UNWANTED = Phrase("invalid_server.zones_unwanted", "Only a server that is read by zone transfer is given zones.")
BAD_ZONE = Phrase("invalid_server.zone", "{zone} is not a zone's name, such as example.com or 2.0.192.in-addr.arpa.")

_ROLES = {AXFR: DNS, KEA: DHCP}
_ZONE_NAME = re.compile(r"(?![\d./]+$)(?=.{1,253}$)[a-z0-9_/-]{1,63}(\.[a-z0-9_/-]{1,63})*")


def clean_kind(kind: str, role: str, url: str) -> str:
    """A blank kind follows from the URL."""
    is_dns_url = url.startswith("dns:")
    kind = kind.strip().lower() or (AXFR if is_dns_url else AGENT)
    if kind not in (AGENT, AXFR, KEA):
        raise Invalid(UNKNOWN_KIND(), field="kind")
    if role != _ROLES.get(kind, role):
        raise Invalid(WRONG_ROLE(kind=kind, role=_ROLES[kind]), field="role")
    if is_dns_url != (kind == AXFR):
        raise Invalid(WRONG_SCHEME(), field="agentUrl")
    return kind


def clean_credentials(text: str, kind: str) -> str:
    """An agent's API key, a TSIG key, or Kea's login."""
    if kind == AGENT or not (text := text.strip()):
        return clean_key(text)
    if kind == AXFR:
        return tsig.parse_key(text).spelled()
    if ":" not in text[1:] or not text.isprintable():
        raise Invalid(BAD_LOGIN(), field="apiKey")
    return text


def clean_zones(entries: Iterable[str], kind: str) -> tuple[str, ...]:
    zones = {_zone_name(typed) for typed in split_names(entries)}
    if bool(zones) != (kind == AXFR):
        raise Invalid(ZONES_UNWANTED() if zones else ZONES_NEEDED(), field="zones")
    return tuple(sorted(zones))


def split_names(entries: Iterable[str]) -> list[str]:
    """In lower case. An entry may itself be a pasted list."""
    return re.findall(r"[^\s,;\uff0c\uff1b\u3001]+", " ".join(entries).lower())


def _zone_name(typed: str) -> str:
    try:
        name = typed.encode("idna").decode().removesuffix(".")
    except UnicodeError:
        name = ""
    if not _ZONE_NAME.fullmatch(name):
        raise Invalid(BAD_ZONE(zone=repr(typed[:100])), field="zones")
    return name
