"""What became of a change. A server's answer proves little, so this goes by the rows that a later read found."""

from collections.abc import Hashable, Sequence
from enum import StrEnum

from core.dhcp import Exclusion, Lease, Reservation
from core.dns import Record
from core.edits.changes import Change
from core.rows import Description, Row


class Effect(StrEnum):
    """The state of one step of an edit."""

    PENDING = "pending"
    UNNEEDED = "unneeded"  # the server was as wanted already
    SENT = "sent"  # and not yet read back
    APPLIED = "applied"
    FAILED = "failed"  # and changed nothing
    PARTIAL = "partial"
    LOST = "lost"  # the old row is gone, and the new one is not there
    RESTORED = "restored"  # it was lost, and was put back


DONE = (Effect.APPLIED, Effect.UNNEEDED)


def holds(rows: Sequence[Row], seen: Row) -> bool:
    """Whether the row is still as it was seen. A lease that its client has renewed is."""
    return any(alike(seen, row) for row in rows) if isinstance(seen, Lease) else seen in rows


def alike(one: Row, other: Row) -> bool:
    """Whether a server might spell the one as the other."""
    return type(one) is type(other) and _essence(one) == _essence(other)


def in_its_place(row: Row, rows: Sequence[Row]) -> list[Row]:
    """The rows with its name and type, its address or its key."""
    return [other for other in rows if type(other) is type(row) and _place(other) == _place(row)]


def made_by(change: Change, rows: Sequence[Row]) -> Row | None:
    """The change's new row, as the server spells it."""
    return next((row for row in rows if change.new and alike(change.new, row) and row != change.old), None)


def effect_of(change: Change, rows: Sequence[Row], *, acknowledged: bool) -> Effect:
    old, new, made = change.old, change.new, made_by(change, rows)
    if new is None:
        return Effect.FAILED if any(alike(change.row, row) for row in rows) else Effect.APPLIED
    if made is None:
        return Effect.FAILED if old is None or old in rows else Effect.LOST
    # A scope is set part by part.
    is_whole = acknowledged or made == new or new.kind != "scopes"
    return Effect.APPLIED if is_whole and old not in rows else Effect.PARTIAL


def _place(row: Row) -> Hashable:
    match row:
        case Record():
            return row.name.lower(), row.type
        case Description():
            return row.key.lower()
        case Exclusion():
            return row.start_ip
    return row.identity()


def _essence(row: Row) -> Hashable:
    match row:
        case Record(type="TXT"):
            return _place(row), "".join(row.value.replace('"', "").lower().split())
        case Lease() | Reservation():
            return row.ip, row.mac
        case Description():
            return _place(row)
    return row.identity()
