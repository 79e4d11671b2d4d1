"""Reading the change feed."""

import uuid
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, RowMapping, Select, Text, case, cast, exists, func, or_, select, true, tuple_
from sqlalchemy.orm import aliased

from core.changes import SERVER, Change, kind_name
from core.errors import NotFound
from core.messages import Phrase
from db.app import db
from db.ledger.authors import author_of_change
from db.ledger.versions import PERMISSIONS
from db.models.changes import LoggedChange
from db.models.servers import Server
from db.models.snapshots import ROW_TABLES, Target
from db.paging import Listing

NOT_FOUND = Phrase("change_not_found", "There is no such change.")

HERE = "netledger"
OUTSIDE = "outside"

_ROWS = {kind_name(kind): kind for kind in ROW_TABLES}
KINDS = {name: PERMISSIONS[kind] for name, kind in _ROWS.items()} | {SERVER: "servers.read"}


class Filters(NamedTuple):
    server_id: uuid.UUID | None = None
    zone_id: int | None = None
    scope_id: int | None = None
    kind: str | None = None
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def listing(filters: Filters, permissions: Collection[str]) -> Listing:
    entry = LoggedChange
    equal = [
        (entry.server_id, filters.server_id),
        (entry.target_id, filters.zone_id),
        (entry.target_id, filters.scope_id),
        (entry.kind, filters.kind),
        (entry.action, filters.action),
    ]
    conditions = [*_permitted(permissions), *(column == value for column, value in equal if value is not None)]
    conditions += [entry.read_at >= filters.since] if filters.since else []
    conditions += [entry.read_at <= filters.until] if filters.until else []
    if filters.server_id is None and filters.zone_id is None:
        conditions += _not_repeated()
    values = func.concat(*(_values_of(side) for side in (entry.before, entry.after))).collate("C")
    return Listing(
        _view(),
        entry.id,
        searched=[values],
        sorts={"-readAt": [entry.read_at]},
        keys=select(entry.id).where(*conditions),
        mac=values,
        endless=True,
    )


def get(change_id: int, permissions: Collection[str]) -> RowMapping:
    view = _view().where(LoggedChange.id == change_id, *_permitted(permissions))
    if entry := db.session.execute(view).mappings().first():
        return entry
    raise NotFound(NOT_FOUND())


def rows_of(entry: RowMapping) -> Change:
    """Its before and after as the rows that were read. A first sync has none."""
    kind = _ROWS.get(entry["kind"])
    return Change(*(msgspec.convert(row, kind) if row and kind else None for row in (entry["before"], entry["after"])))


def _view() -> Select[Any]:
    author = author_of_change()
    origin = case((author.c.edit_id.is_not(None), HERE), (LoggedChange.kind != SERVER, OUTSIDE))
    return (
        select(
            *LoggedChange.__table__.c,
            Server.name.label("server_name"),
            Server.network,
            Target.key.label("target"),
            origin.label("origin"),
            *author.c,
        )
        .join_from(LoggedChange, Server, Server.id == LoggedChange.server_id)
        .outerjoin(Target, Target.id == LoggedChange.target_id)
        .outerjoin(author, true())
    )


def _values_of(side: Any) -> ColumnElement[str]:
    """As text, without the names of the fields, which a search for `host` would find in every lease."""
    return func.regexp_replace(cast(side, Text), r'[{,]"\w+":', "", "g")


def _permitted(permissions: Collection[str]) -> list[ColumnElement[bool]]:
    hidden = [kind for kind, permission in KINDS.items() if permission not in permissions]
    return [LoggedChange.kind.not_in(hidden)] if hidden else []


def _not_repeated() -> list[ColumnElement[bool]]:
    """A change is a repeat if the last that its replica group saw of the name was the same change on another server."""
    groups: dict[tuple[str, str], list[uuid.UUID]] = {}
    grouped = select(Server.id, Server.network, Server.replica_group).where(Server.replica_group.is_not(None))
    for server in db.session.execute(grouped):
        groups.setdefault((server.network, server.replica_group), []).append(server.id)
    cases = [(LoggedChange.server_id.in_(group), ~_repeats(group)) for group in groups.values() if len(group) > 1]
    return [case(*cases, else_=True)] if cases else []


def _repeats(group: list[uuid.UUID]) -> ColumnElement[bool]:
    entry, other = LoggedChange, aliased(LoggedChange)
    earlier = or_(other.read_at < entry.read_at, other.server_id < entry.server_id)
    last = (
        select(other.server_id, other.before, other.after)
        .where(other.subject == entry.subject, other.read_at <= entry.read_at, earlier, other.server_id.in_(group))
        .order_by(other.read_at.desc())
        .fetch(1, with_ties=True)
        .correlate(entry)
        .subquery()
    )

    def values(row: Any) -> Any:
        return tuple_(cast(row.before, Text), cast(row.after, Text))

    return exists().where(last.c.server_id != entry.server_id, values(last.c).is_not_distinct_from(values(entry)))
