"""Reading the change feed."""

import uuid
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    Boolean,
    ColumnElement,
    RowMapping,
    Select,
    case,
    func,
    literal_column,
    select,
    true,
)

from core.ledger.changes import FIRST_SYNC, SERVER, Change, kind_name
from core.messages import Phrase
from db.app import db
from db.ledger.authors import author_of_change
from db.ledger.versions import PERMISSIONS
from db.models.changes import LoggedChange
from db.models.servers import Server
from db.models.snapshots import ROW_TABLES, Target
from db.paging import Listing
from db.statements import one_row

NOT_FOUND = Phrase("change_not_found", "There is no such change.")

HERE = "netledger"
OUTSIDE = "outside"

_ROWS = {kind_name(kind): kind for kind in ROW_TABLES}
KINDS = {name: PERMISSIONS[kind] for name, kind in _ROWS.items()} | {SERVER: "servers.read"}
_FIELD_NAMES = " ".join(name for kind in ROW_TABLES for name in kind.__struct_fields__)

# A change is a repeat if the last that its replica group saw of the name was the same change, on another server.
_NOT_REPEATED = literal_column(
    """(changes.subject IS NULL
    OR changes.server_id <> ALL(ARRAY(SELECT id FROM servers WHERE replica_group IS NOT NULL))
    OR NOT EXISTS (
        SELECT FROM (
            SELECT server_id, before::text, after::text FROM changes other
            WHERE subject = changes.subject AND read_at <= changes.read_at
                AND (read_at < changes.read_at OR server_id < changes.server_id)
                AND (SELECT (a.network, a.replica_group) = (b.network, b.replica_group) FROM servers a, servers b
                    WHERE a.id = other.server_id AND b.id = changes.server_id)
            ORDER BY read_at DESC FETCH FIRST 1 ROW WITH TIES
        ) last
        WHERE server_id <> changes.server_id
            AND (before, after) IS NOT DISTINCT FROM (changes.before::text, changes.after::text)))""",
    Boolean,
)


class Filters(NamedTuple):
    server_id: uuid.UUID | None = None
    zone_id: int | None = None
    scope_id: int | None = None
    kind: str | None = None
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def listing(filters: Filters, permissions: Collection[str], q: str) -> Listing:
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
    # The same rows, but found by an index.
    conditions += [entry.kind == SERVER] if filters.action == FIRST_SYNC else []
    conditions += [_NOT_REPEATED] if filters.server_id is None and filters.zone_id is None else []
    values = _searched(q)
    return Listing(
        _view(),
        entry.id,
        searched=[values, *_full_name(q, values)],
        sorts={"-readAt": [entry.read_at]},
        keys=select(entry.id).where(*conditions),
        mac=values,
        endless=True,
    )


def get(change_id: int, permissions: Collection[str]) -> RowMapping:
    view = _view().where(LoggedChange.id == change_id, *_permitted(permissions))
    return one_row(view, NOT_FOUND)


def of_same_read(entry: RowMapping) -> list[Change]:
    """The other changes that its read showed of its name and type or, for a reservation, of any in its scope."""
    same = [LoggedChange.__table__.c[name] == entry[name] for name in ("target_id", "read_at", "kind", "subject")]
    others = select(LoggedChange.kind, LoggedChange.before, LoggedChange.after)
    return [*map(rows_of, db.session.execute(others.where(*same, LoggedChange.id != entry["id"])).mappings())]


def rows_of(entry: RowMapping) -> Change:
    """Its before and after as the rows that were read. A first sync has none."""
    kind = _ROWS.get(entry["kind"])
    return Change(*(msgspec.convert(row, kind) if row and kind else None for row in (entry["before"], entry["after"])))


@cache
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


def _searched(q: str) -> ColumnElement[str]:
    """Both rows as text. Their fields' names are taken out only if they would match, since that is slow."""
    rows = func.concat(LoggedChange.before, LoggedChange.after).collate("C")
    return func.regexp_replace(rows, r'[{,]"\w+":', "", "g") if q.strip().lower() in _FIELD_NAMES else rows


def _full_name(q: str, values: ColumnElement[str]) -> list[ColumnElement[str]]:
    """A record is stored without its zone's name. The slow joining of the two is done only where the text may match."""
    label, dot, _ = q.strip().partition(".")
    if not dot or label.isdigit() or not label.isascii():
        return []
    own = func.coalesce(LoggedChange.after, LoggedChange.before).op("->>")(literal_column("'name'"))
    zone = select(Target.key).where(Target.id == LoggedChange.target_id).correlate(LoggedChange).scalar_subquery()
    return [case((values.icontains(label, autoescape=True), func.concat(own, ".", zone, ".")))]


def _permitted(permissions: Collection[str]) -> list[ColumnElement[bool]]:
    hidden = [kind for kind, permission in KINDS.items() if permission not in permissions]
    return [LoggedChange.kind.not_in(hidden)] if hidden else []
