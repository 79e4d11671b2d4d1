"""How rows and edits are named in messages, the audit log and the API."""

from typing import Any

import msgspec

from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.messages import Phrase
from core.rows import Row
from core.spelling import camel_case

TOGGLE = "scopes.toggle"

# By action: what the audit log calls it, and what the code of its failure does.
_NAMES = {
    "zones.create": ("Created zone", "create_zone"),
    "zones.delete": ("Deleted zone", "delete_zone"),
    "records.create": ("Created DNS record", "create_record"),
    "records.update": ("Updated DNS record", "update_record"),
    "records.delete": ("Deleted DNS record", "delete_record"),
    "scopes.create": ("Created DHCP scope", "create_scope"),
    "scopes.update": ("Updated DHCP scope", "update_scope"),
    TOGGLE: ("Toggled DHCP scope", "toggle_scope"),
    "scopes.delete": ("Deleted DHCP scope", "delete_scope"),
    "exclusions.create": ("Created DHCP exclusion", "create_exclusion"),
    "exclusions.delete": ("Deleted DHCP exclusion", "delete_exclusion"),
    "leases.delete": ("Released DHCP lease", "delete_lease"),
    "reservations.create": ("Created DHCP reservation", "create_reservation"),
    "reservations.update": ("Updated DHCP reservation", "update_reservation"),
    "reservations.delete": ("Deleted DHCP reservation", "delete_reservation"),
}
AUDIT_ACTIONS = {action: audited for action, (audited, _) in _NAMES.items()}
FAILURES = {action: Phrase(f"agent_{coded}_failed", "{reason}") for action, (_, coded) in _NAMES.items()}


def label(row: Row) -> str:
    """What a row is called."""
    match row:
        case Exclusion():
            return f"{row.start_ip}-{row.end_ip}"
        case Lease() | Reservation():
            return row.ip
    assert isinstance(row, Zone | Record | Scope)
    return row.name


def spelled(row: Row) -> str:
    """Enough to type the row in again."""
    match row:
        case Record():
            return f"{row.name} {row.ttl} {row.type} {row.value}"
        case Lease():
            return f"{row.ip} {row.mac} {row.hostname}".strip()
    return " ".join(str(value) for value in msgspec.structs.astuple(row) if value and value is not True)


def api_fields(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(row)
    return {camel_case(name): value for name, value in fields.items()}
