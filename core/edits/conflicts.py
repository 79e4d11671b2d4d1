"""Holds a change against the rows around it: once in the snapshot, and again just before it is sent."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network
from typing import TypeVar

from core.dhcp import NEVER, Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.edits.changes import Abilities, Change
from core.edits.effects import alike, holds, in_its_place
from core.edits.wording import api_fields, label, spelled
from core.errors import Conflict
from core.messages import Phrase
from core.rows import Row
from core.times import now

R = TypeVar("R", bound=Row)

CHANGED = Phrase("stale_value.changed", "It has changed on the server, so nothing was sent. It is now: {present}")
GONE = Phrase("stale_value.gone", "It is no longer on the server, so nothing was sent.")
SUCCEEDED = Phrase(
    "stale_value.succeeded", "Something newer has taken its place: {present}. Undo or delete that first."
)
ZONE_EXISTS = Phrase("zone_exists", "The server has this zone already.")
NOT_PRIMARY = Phrase("dns_record_conflict.not_primary", "This is a copy of the zone. Edit it on its primary server.")
DUPLICATE = Phrase("dns_record_conflict.duplicate", "This record exists already.")
CNAME_SHARED = Phrase("dns_record_conflict.cname", "A CNAME must be the only record of its name. There is: {other}")
TWINS = Phrase(
    "dns_record_conflict.twins", "The agent could take this record for another that is spelled almost the same: {other}"
)
OVERLAP = Phrase("dhcp_conflict.overlap", "It overlaps {other}.")
RESERVED = Phrase("dhcp_conflict.reserved", "There is a reservation already: {other}")
LEASED = Phrase("dhcp_conflict.leased", "Another client holds this address: {other}. Release that lease first.")
RESERVED_LEASE = Phrase("dhcp_conflict.reserved_lease", "This address is reserved. Delete the reservation instead.")
LEFT_OUTSIDE = Phrase("dhcp_conflict.outside", "The new range would leave out {other}. Delete that first.")


def stale(seen: Row, around: Sequence[Row]) -> Conflict:
    """The refusal for a row that is no longer as the user saw it."""
    present = in_its_place(seen, around)
    message = CHANGED(present="; ".join(map(spelled, present[:5]))) if present else GONE()
    return Conflict(message, present=[api_fields(row) for row in present])


def require_no_successor(removed: Row, newer: Sequence[Row]) -> None:
    """A name that lost one value and later got another has changed, and must not end up with both."""
    if present := in_its_place(removed, newer):
        message = SUCCEEDED(present="; ".join(map(spelled, present[:5])))
        raise Conflict(message, present=[api_fields(row) for row in present])


def check(change: Change, around: Sequence[Row], abilities: Abilities) -> None:
    """`around` has the target's own row and all that bear on the change. For a new target, the server's others."""
    if change.old and not holds(around, change.old):
        raise stale(change.old, around)
    others = [row for row in around if row != change.old]
    match change.old, change.new:
        case None, Zone() as zone if in_its_place(zone, others):
            raise Conflict(ZONE_EXISTS(), field="name")
        case (Record(), _) | (_, Record()):
            _check_record(change, others, abilities)
        case None, Scope() as scope:
            _check_subnet(scope, others)
        case Scope() as old, Scope() as new:
            _check_range(old, new, others)
        case None, Exclusion() as new:
            _check_exclusion(new, others)
        case old, Reservation() as reservation:
            _check_reservation(old, reservation, others)
        case Lease(ip=ip), None if any(row.ip == ip for row in _of(Reservation, others)):
            raise Conflict(RESERVED_LEASE())


def _of(kind: type[R], rows: Sequence[Row]) -> list[R]:
    return [row for row in rows if isinstance(row, kind)]


def _check_record(change: Change, others: Sequence[Row], abilities: Abilities) -> None:
    if any(zone.type in ("Secondary", "Stub") for zone in _of(Zone, others)):
        raise Conflict(NOT_PRIMARY())
    old, new = change.old, change.new
    for other in _of(Record, others):
        if old and alike(old, other) and not abilities.atomic:
            raise Conflict(TWINS(other=spelled(other)))
        if not isinstance(new, Record) or other.name.lower() != new.name.lower():
            continue
        if alike(new, other):
            raise Conflict(DUPLICATE(), field="value")
        # A signed zone keeps these beside every name.
        if not old and "CNAME" in (new.type, other.type) and other.type not in ("RRSIG", "NSEC"):
            raise Conflict(CNAME_SHARED(other=spelled(other)), field="name")


def _check_subnet(new: Scope, others: Sequence[Row]) -> None:
    for other in _of(Scope, others):
        if IPv4Network(new.subnet).overlaps(IPv4Network(other.subnet, strict=False)):
            raise Conflict(OVERLAP(other=f"{other.name} ({other.subnet})"), field="subnet")


def _check_range(old: Scope, new: Scope, others: Sequence[Row]) -> None:
    def covers(scope: Scope, address: str) -> bool:
        return _overlap((scope.start_range or address, scope.end_range or address), (address, address))

    spans: dict[Row, tuple[str, str]] = {row: (row.start_ip, row.end_ip) for row in _of(Exclusion, others)}
    spans |= {row: (row.ip, row.ip) for row in _of(Reservation, others)}
    for row, ends in spans.items():
        if any(covers(old, address) and not covers(new, address) for address in ends):
            is_below = new.start_range and IPv4Address(ends[0]) < IPv4Address(new.start_range)
            raise Conflict(LEFT_OUTSIDE(other=label(row)), field="startRange" if is_below else "endRange")


def _check_exclusion(new: Exclusion, others: Sequence[Row]) -> None:
    for other in _of(Exclusion, others):
        if _overlap((new.start_ip, new.end_ip), (other.start_ip, other.end_ip)):
            raise Conflict(OVERLAP(other=label(other)), field="startIp")


def _check_reservation(old: Row | None, new: Reservation, others: Sequence[Row]) -> None:
    for other in _of(Reservation, others):
        if new.ip == other.ip or new.mac == other.mac:
            raise Conflict(RESERVED(other=spelled(other)), field="ip" if new.ip == other.ip else "mac")
    if isinstance(old, Reservation) and old.ip == new.ip:
        return
    for lease in _of(Lease, others):
        is_live = lease.state not in ("Expired", "Declined") and (lease.expires_at or NEVER) > now()
        # A client id is often the MAC behind a prefix.
        if lease.ip == new.ip and is_live and not lease.mac.endswith(new.mac):
            raise Conflict(LEASED(other=spelled(lease)), field="ip")


def _overlap(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return IPv4Address(one[0]) <= IPv4Address(other[1]) and IPv4Address(other[0]) <= IPv4Address(one[1])
