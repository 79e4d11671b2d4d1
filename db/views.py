"""Columns that the views of zones, scopes and their rows share."""

from typing import Any

from sqlalchemy import ColumnElement, Select, Table, case, func, select

from db.models.servers import Server
from db.models.snapshots import Target


def target_view(table: Table, *columns: Any) -> Select[Any]:
    """Zones or scopes, with the age and the state of their snapshot."""
    status = case((Target.error.is_not(None), "failed"), (Target.read_at.is_not(None), "synced"), else_="idle")
    return (
        select(
            Target.id,
            Target.server_id,
            Server.name.label("server_name"),
            Target.read_at.label("last_synced_at"),
            Target.error.label("last_error"),
            status.label("sync_status"),
            _version(table),
            *columns,
        )
        .join_from(table, Target, Target.id == table.c.target_id)
        .join(Server)
    )


def target_sorts() -> dict[str, list[Any]]:
    return {
        "serverName": [func.lower(Server.name)],
        "lastSyncedAt": [Target.read_at],
        "syncStatus": [Target.error.is_(None), Target.read_at.is_not(None)],
    }


def row_view(table: Table, *columns: Any) -> Select[Any]:
    return select(
        table.c.id,
        _version(table),
        func.coalesce(table.c.first_seen, table.c.since).label("first_seen_at"),
        table.c.since.label("updated_at"),
        Target.read_at.label("last_synced_at"),
        *columns,
    ).join_from(table, Target, Target.id == table.c.target_id)


def held(kind: str) -> ColumnElement[int]:
    """How many rows of this kind the target has."""
    return func.coalesce(Target.counts[kind].as_integer(), 0)


def _version(table: Table) -> ColumnElement[str]:
    return func.to_hex(table.c.fingerprint).label("version")
