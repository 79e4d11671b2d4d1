"""The kinds of findings: what each says, and what a reader of it must be allowed to see."""

from collections.abc import Collection
from typing import NamedTuple

from core.messages import Message, Phrase

OPEN = "open"
DISMISSED = "dismissed"

_DNS = frozenset({"dns.read"})
_DHCP = frozenset({"dhcp.read"})


class Kind(NamedTuple):
    """A sentence may name the finding's `{subject}`, its `{address}`, and what it is at odds with, `{other}`."""

    title: Phrase
    sentence: Phrase
    needs: frozenset[str]


KINDS = {
    name: Kind(Phrase(f"finding.{name}.title", title), Phrase(f"finding.{name}", sentence), needs)
    for name, title, sentence, needs in (
        ("cname_dangling", "Dangling CNAME", "{subject} is an alias of {other}, which has no records.", _DNS),
        ("ptr_missing", "Missing PTR", "{other} has the address {address}, which has no PTR.", _DNS),
        ("ptr_orphaned", "Orphaned PTR", "The PTR of {address} names {other}, which has no address.", _DNS),
        ("ptr_mismatch", "PTR disagrees", "The PTR of {address} names {other}, which has another address.", _DNS),
        ("replicas_differ", "Replicas differ", "The replicas of {subject} still differ in {other}.", _DNS),
        (
            "name_leased",
            "Address leased to another host",
            "{subject} points to {address}, which is now leased to {other}.",
            _DNS | _DHCP,
        ),
        (
            "reservation_collision",
            "Reservation collides with a lease",
            "{address} is reserved for one client, but leased to {other}.",
            _DHCP,
        ),
        ("gateway_collision", "Gateway is leased", "The gateway {address} is leased to {other}.", _DHCP),
        (
            "host_collision",
            "Static address collides with a lease",
            "The host {subject} uses {address}, which is leased to {other}.",
            _DHCP | {"hosts.read"},
        ),
        ("scopes_overlap", "Scopes overlap", "{subject} and {other} hand out the same addresses.", _DHCP),
        ("scope_full", "Scope nearly full", "{subject} is {other}% full.", _DHCP),
        (
            "partners_differ",
            "Failover partners differ",
            "The failover partners of {subject} still differ in {other}.",
            _DHCP,
        ),
    )
}


def visible_kinds(permissions: Collection[str]) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.needs.issubset(permissions)]


def describe(kind: str, subject: str, address: str | None, other: str) -> Message:
    return KINDS[kind].sentence(subject=subject, address=address, other=other)
