"""Who did what."""

import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, Text, cast, func, select

from db.app import after_commit, db
from db.models.audit import AuditEntry
from db.paging import Listing


class Caller(NamedTuple):
    user_id: uuid.UUID | None
    username: str
    ip_address: str | None


COMMAND_LINE = Caller(None, "(command line)", None)


def record(caller: Caller, module: str, action: str, target: str, result: str = "success", **detail: Any) -> None:
    """Add an entry to the current transaction, so that it stands or falls with what it describes."""
    entry = AuditEntry(module=module, action=action, target=target, result=result, detail=detail)
    entry.user, entry.ip_address = caller.username, caller.ip_address
    db.session.add(entry)
    after_commit(note_recorded)


def note_recorded() -> None:
    """The current request has or will get an entry, so that a failure of it needs no other."""
    db.session.info["audited"] = True


def was_recorded() -> bool:
    return "audited" in db.session.info


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """An entry's `old` and `new` details: the values that differ."""
    names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    sides = {"old": old, "new": new}
    return {side: {name: values[name] for name in names if name in values} for side, values in sides.items() if values}


def listing(since: datetime | None = None, until: datetime | None = None, **equal: str) -> Listing:
    """`equal` picks by `user`, `module`, `action` or `result`, in any letter case."""
    table = AuditEntry.__table__
    view = select(table).where(
        *(func.lower(table.c[name]) == func.lower(value.strip()) for name, value in equal.items() if value.strip()),
        # As numbers, since PostgreSQL takes fewer offsets than ISO 8601 has.
        *([AuditEntry.ts >= func.to_timestamp(since.timestamp())] if since else []),
        *([AuditEntry.ts < func.to_timestamp(until.timestamp())] if until else []),
    )
    plain = {name: [table.c[name]] for name in ("user", "action", "target", "module", "result")}
    return Listing(
        view,
        AuditEntry.id,
        searched=[*(column for (column,) in plain.values()), AuditEntry.ip_address, cast(AuditEntry.detail, Text)],
        sorts={"-ts": [AuditEntry.ts], **plain, "ipAddress": [AuditEntry.ip_address]},
    )


def newest(count: int) -> Select[Any]:
    return select(AuditEntry.__table__).order_by(AuditEntry.id.desc()).limit(count)
