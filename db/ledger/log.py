"""Writes the change feed, in the transaction that changes the snapshot."""

import uuid
from collections.abc import Iterable
from datetime import datetime

from core.ledger.changes import FIRST_SYNC, SERVER, Change, kind_name
from core.rows import Description, Row
from db.app import sql, to_json


def log_changes(kind: type[Row], changes: Iterable[tuple[int, str, datetime, Change]]) -> None:
    """Each with its target's id and key, and the read that showed it. Call it before that read is noted."""
    entries = [
        {"t": target_id, "at": at, "s": change.subject(key), "act": change.action, "b": change[0], "a": change[1]}
        for target_id, key, at, change in changes
    ]
    if not entries:
        return
    # A zone's or scope's own fields come from its server's list, whose times are not kept.
    previous = "NULL" if issubclass(kind, Description) else "read_at"
    sql(
        f"""INSERT INTO changes (server_id, target_id, read_at, previous_read_at, subject, kind, action, before, after)
        SELECT server_id, t, at, {previous}, s, %(kind)s, act, b, a
        FROM json_to_recordset(%(entries)s) AS entry (t bigint, at timestamptz, s bigint, act text, b json, a json)
        JOIN targets ON id = t AND id = ANY(%(ids)s)""",
        kind=kind_name(kind),
        entries=to_json(entries),
        ids=list({entry["t"] for entry in entries}),
    )


def log_first_sync(server_id: uuid.UUID, at: datetime, kind: type[Row], count: int) -> None:
    sql(
        """INSERT INTO changes (server_id, read_at, kind, action, after)
        VALUES (%(server)s, %(at)s, %(kind)s, %(action)s, %(after)s)""",
        server=server_id,
        at=at,
        kind=SERVER,
        action=FIRST_SYNC,
        after=to_json({kind.kind: count}),
    )
