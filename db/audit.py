"""Who did what."""

import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Select, select

from db.app import db
from db.models.audit import AuditEntry


class Caller(NamedTuple):
    user_id: uuid.UUID | None
    username: str
    ip_address: str | None


def record(caller: Caller, module: str, action: str, target: str, result: str = "success", **detail: Any) -> None:
    """Add an entry to the current transaction, so that it stands or falls with what it describes."""
    entry = AuditEntry(module=module, action=action, target=target, result=result, detail=detail)
    entry.user, entry.ip_address = caller.username, caller.ip_address
    db.session.add(entry)


def changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """An entry's `old` and `new` details: the values that differ."""
    names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    sides = {"old": old, "new": new}
    return {side: {name: values[name] for name in names if name in values} for side, values in sides.items() if values}


def newest(count: int) -> Select[Any]:
    return select(AuditEntry.__table__).order_by(AuditEntry.id.desc()).limit(count)
