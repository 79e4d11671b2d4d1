"""A server's optional settings: where it stands in the network, and its overrides of the general limits."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from core.errors import Invalid
from core.messages import Phrase
from core.server_kinds import split_names
from core.servers import DHCP, DNS

DEFAULT_NETWORK = "default"
# The least and the most of each.
OVERRIDES = {"refresh_interval_minutes": (0, 30 * 24 * 60), "concurrency": (1, 50), "calls_per_second": (1, 1000)}

ONLY_FOR_ROLE = Phrase("invalid_server.only_for_role", "Only a {role} server can have {field}.")
BAD_ZONE_PATTERN = Phrase(
    "invalid_server.zone_pattern", "{pattern} is neither a zone's name nor a pattern such as *.example.com."
)

_AS_GIVEN = ("read_only", "paused", "partner_id", *OVERRIDES)
_ROLE_BOUND = {
    "partner_id": (DHCP, "partnerId"),
    "replica_group": (DNS, "replicaGroup"),
    "excluded_zones": (DNS, "excludedZones"),
}


def clean(fields: Mapping[str, Any], role: str) -> dict[str, Any]:
    """The options among a request's fields, as they are stored."""
    options = {name: fields[name] for name in _AS_GIVEN if name in fields}
    if "network" in fields:
        options["network"] = clean_network(fields["network"])
    if "replica_group" in fields:
        options["replica_group"] = _label(fields["replica_group"]) or None
    if "excluded_zones" in fields:
        options["excluded_zones"] = _zone_patterns(fields["excluded_zones"])
    for name, (only_role, field) in _ROLE_BOUND.items():
        if options.get(name) and role != only_role:
            raise Invalid(ONLY_FOR_ROLE(role=only_role, field=field), field=field)
    return options


def clean_network(name: str | None) -> str:
    return _label(name) or DEFAULT_NETWORK


def is_excluded(zone: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(zone.lower().removesuffix("."), pattern) for pattern in patterns)


def _label(text: str | None) -> str:
    """Servers are grouped by equal labels, so `Branch  A` and `branch a` must be one."""
    return " ".join((text or "").lower().split())


def _zone_patterns(entries: Iterable[str]) -> list[str]:
    typed = split_names(entries)
    for pattern in typed:
        if not re.fullmatch(r"[\w*][\w*./-]*", pattern):
            raise Invalid(BAD_ZONE_PATTERN(pattern=pattern), field="excludedZones")
    return sorted({pattern.removesuffix(".") for pattern in typed})
