"""Scopes, exclusions and reservations, from what a user typed. What is left out of an update keeps its value."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network

from msgspec.structs import replace

from core.dhcp import Exclusion, Reservation, Scope, mac_digits
from core.edits.text import clean_text, plain_address
from core.errors import Invalid
from core.messages import Phrase

# Each gives a reason the code of its route.
SCOPE = Phrase("invalid_scope", "{reason}")
GATEWAY = Phrase("invalid_default_gateway", "{reason}")
EXCLUSION = Phrase("invalid_exclusion", "{reason}")
RESERVATION = Phrase("invalid_reservation", "{reason}")

NO_NAME = Phrase("dhcp_input.name", "The scope needs a name.")
BAD_SUBNET = Phrase("dhcp_input.subnet", "The subnet must be a network address with its length, such as 192.0.2.0/24.")
BAD_ADDRESS = Phrase("dhcp_input.address", "It must be an address from {first} to {last}.")
BACKWARDS = Phrase("dhcp_input.backwards", "The range ends before it starts.")
RANGE_MOVED = Phrase("dhcp_input.moved", "A range can grow or shrink, but not both at once. Grow it, then shrink it.")
BAD_STATE = Phrase("dhcp_input.state", "The state must be Active or Inactive.")
LONG_LEASE = Phrase("dhcp_input.duration", "A lease lasts at most 999 days. For no limit, give -1 seconds.")
BAD_MAC = Phrase("dhcp_input.mac", "A MAC address has 12 hex digits, such as 02:00:5e:10:0a:01.")

UNLIMITED = -1
HOUR = 3600
DAY = 24 * HOUR
STATES = ("Active", "Inactive")


def new_scope(subnet: str = "", **typed: str | int) -> Scope:
    """Takes the further fields of `changed_scope`."""
    if not subnet.strip():
        raise Invalid(SCOPE(reason=BAD_SUBNET()), field="subnet")
    with suppress(ValueError):
        if 0 < (network := IPv4Network(plain_address(subnet).replace(" ", ""))).prefixlen <= 30:
            blank = Scope(str(network.network_address), "", "", str(network), None, None, None, DAY, "Active")
            return _checked(blank, _retyped(blank, **typed))  # type: ignore[arg-type]
    raise Invalid(GATEWAY(reason=BAD_SUBNET()), field="subnet")


def changed_scope(old: Scope, **typed: str | int) -> Scope:
    new = _retyped(old, **typed)  # type: ignore[arg-type]
    return new if replace(new, state=old.state) == old else _checked(old, new)


def toggled(old: Scope) -> Scope:
    return replace(old, state="Inactive" if old.state == "Active" else "Active")


def new_exclusion(scope: Scope, start_ip: str = "", end_ip: str = "") -> Exclusion:
    hosts = _hosts(scope)
    bounds = IPv4Address(scope.start_range or hosts[0]), IPv4Address(scope.end_range or hosts[1])
    start, end = _address(start_ip, bounds, "startIp", EXCLUSION), _address(end_ip, bounds, "endIp", EXCLUSION)
    if start > end:
        raise Invalid(EXCLUSION(reason=BACKWARDS()), field="endIp")
    return Exclusion(str(start), str(end))


def changed_reservation(
    scope: Scope,
    old: Reservation | None,
    client_ids: Collection[str],
    ip: str | None = None,
    mac: str | None = None,
    name: str | None = None,
    description: str | None = None,
) -> Reservation:
    """With no `old`, a new one. A client id that is no MAC is taken for a slip, unless it is among `client_ids`."""
    old = old or Reservation("", "", "", "")
    address = _address(old.ip if ip is None else ip, _hosts(scope), "ip", RESERVATION)
    digits = old.mac if mac is None else mac_digits(plain_address(mac[:1000]))
    if not digits or (len(digits) != 12 and digits not in (old.mac, *client_ids)):
        raise Invalid(RESERVATION(reason=BAD_MAC()), field="mac")
    texts = _text(name, old.name, "name", RESERVATION), _text(description, old.description, "description", RESERVATION)
    return Reservation(str(address), digits, *texts)


def _retyped(
    old: Scope,
    name: str | None = None,
    description: str | None = None,
    default_gateway: str | None = None,
    start_range: str = "",
    end_range: str = "",
    lease_duration_seconds: int = 0,
    lease_duration_hours: int = 0,
    state: str = "",
) -> Scope:
    if (state := state.strip().capitalize() or old.state) not in (*STATES, old.state):
        raise Invalid(SCOPE(reason=BAD_STATE()), field="state")
    return replace(
        old,
        name=_text(name, old.name, "name", SCOPE),
        description=_text(description, old.description, "description", SCOPE),
        default_gateway=old.default_gateway if default_gateway is None else plain_address(default_gateway) or None,
        start_range=plain_address(start_range) or old.start_range,
        end_range=plain_address(end_range) or old.end_range,
        lease_duration_seconds=_duration(old.lease_duration_seconds, lease_duration_seconds, lease_duration_hours),
        state=state,
    )


def _checked(old: Scope, new: Scope) -> Scope:
    if not new.name:
        raise Invalid(SCOPE(reason=NO_NAME()), field="name")
    _address(new.default_gateway or "", _hosts(new), "defaultGateway", GATEWAY)
    start = _address(new.start_range or "", _hosts(new), "startRange", SCOPE)
    end = _address(new.end_range or "", _hosts(new), "endRange", SCOPE)
    if start > end:
        raise Invalid(SCOPE(reason=BACKWARDS()), field="endRange")
    if old.start_range and old.end_range:
        moves = int(start) - int(IPv4Address(old.start_range)), int(end) - int(IPv4Address(old.end_range))
        if moves[0] * moves[1] > 0:
            raise Invalid(SCOPE(reason=RANGE_MOVED()), field="endRange")
    return new


def _duration(old: int, seconds: int, hours: int) -> int:
    """Seconds win over hours, unless they only echo the old value and the hours are what was changed."""
    old_hours = max(0, -(-old // HOUR))
    by_seconds = seconds == UNLIMITED or seconds > 0
    if hours > 0 and hours != old_hours and (not by_seconds or seconds == old):
        duration, field = hours * HOUR, "leaseDurationHours"
    else:
        duration, field = seconds if by_seconds else old, "leaseDurationSeconds"
    if duration != old and duration >= 1000 * DAY:
        raise Invalid(SCOPE(reason=LONG_LEASE()), field=field)
    return duration


def _text(typed: str | None, old: str, field: str, invalid: Phrase) -> str:
    return old if typed is None or typed == old else clean_text(typed, field, invalid)


def _hosts(scope: Scope) -> tuple[IPv4Address, IPv4Address]:
    network = IPv4Network(scope.subnet, strict=False)
    return (network[1], network[-2]) if network.prefixlen <= 30 else (network[0], network[-1])


def _address(typed: str, bounds: tuple[IPv4Address, IPv4Address], field: str, invalid: Phrase) -> IPv4Address:
    with suppress(ValueError):
        if bounds[0] <= (address := IPv4Address(plain_address(typed[:255]))) <= bounds[1]:
            return address
    raise Invalid(invalid(reason=BAD_ADDRESS(first=str(bounds[0]), last=str(bounds[1]))), field=field)
