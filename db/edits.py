"""Stored edits, whose turn it is, and the refreshes that follow them."""

import uuid
from collections.abc import Collection, Sequence

from sqlalchemy import select

from db.app import db, sql
from db.models.edits import Edit
from db.statements import lock_subject

_IS_OPEN = "(other.start_at IS NOT NULL OR other.status = 'running')"


def add(edit: Edit) -> None:
    db.session.add(edit)
    db.session.flush()


def discard(edit: Edit) -> None:
    sql("DELETE FROM edits WHERE id = %(id)s", id=edit.id)


def find(edit_id: int) -> Edit | None:
    return db.session.get(Edit, edit_id)


def lock(edit_id: int) -> Edit:
    # Apart from the read, which would otherwise join the steps as they were before the lock was free.
    sql("SELECT FROM edits WHERE id = %(id)s FOR NO KEY UPDATE", id=edit_id)
    return db.session.get_one(Edit, edit_id)


def copy_of(edit_id: int) -> Edit | None:
    return db.session.scalars(select(Edit).where(Edit.copy_of == edit_id)).unique().first()


def sharing_turn_of(edit: Edit) -> Sequence[Edit]:
    """The batch that it leads, or else itself. What a batch left unknown is found out edit by edit."""
    if edit.batch_id != edit.id or edit.finished_at:
        return [edit]
    return db.session.scalars(select(Edit).where(Edit.batch_id == edit.id).order_by(Edit.id)).unique().all()


def is_anyone_waiting(server_id: uuid.UUID) -> bool:
    """Whether the server has a single edit that is due or running."""
    waiting = sql(
        f"""SELECT FROM edits other WHERE {_IS_OPEN} AND server_id = %(server)s
            AND status IN ('queued', 'running') AND bulk_id IS NULL LIMIT 1""",
        server=server_id,
    )
    return bool(waiting.rowcount)


def is_finished(edit_id: int) -> bool:
    """A copy counts once it has been let go."""
    unfinished = sql(
        """SELECT FROM edits WHERE id = %(id)s AND status IN ('queued', 'running')
        UNION ALL SELECT FROM edits WHERE copy_of = %(id)s
            AND (status = 'running' OR status = 'queued' AND start_at IS NOT NULL)""",
        id=edit_id,
    )
    return not unfinished.rowcount


def next_in_turn() -> Sequence[Edit]:
    """The due edits that share no target with a running one or with an earlier due one."""
    if not sql("SELECT FROM edits other WHERE start_at <= clock_timestamp() LIMIT 1").rowcount:
        return []
    # Two callers would each miss what the other is starting.
    lock_subject("edits")
    ids = sql(
        f"""WITH open AS MATERIALIZED (
            SELECT id, server_id, unnest(keys) AS key, status = 'running' AS running FROM edits other
            WHERE {_IS_OPEN} AND (status = 'running' OR start_at <= statement_timestamp())
        ), placed AS (
            SELECT id, running, row_number() OVER (PARTITION BY server_id, key ORDER BY running DESC, id) AS place
            FROM open
        ) SELECT id FROM placed WHERE NOT running GROUP BY id HAVING max(place) = 1 ORDER BY id"""
    )
    return [lock(edit_id) for edit_id in ids.scalars().all()]


def hasten_read_backs(edit: Edit) -> None:
    """What an earlier edit did to these targets must be found out before this one changes them again."""
    sql(
        """UPDATE edits SET start_at = clock_timestamp()
        WHERE server_id = %(server)s AND start_at > clock_timestamp() AND keys && %(keys)s""",
        server=edit.server_id,
        keys=edit.keys,
    )


def is_overtaken(edit: Edit, target_id: int | None) -> bool:
    """Whether another edit has been sent to the target since this one was. Those of its batch are about other rows."""
    later = sql(
        """SELECT FROM edit_steps JOIN edits ON id = edit_id
        WHERE target_id = %(target)s AND coalesce(batch_id, id) <> %(batch)s
            AND sent_at > (SELECT min(sent_at) FROM edit_steps WHERE edit_id = %(id)s) LIMIT 1""",
        id=edit.id,
        batch=edit.batch_id or edit.id,
        target=target_id,
    )
    return bool(later.rowcount)


def delay_refreshes(target_ids: Collection[int], seconds: int) -> None:
    """Start these targets' quiet windows again."""
    sql(
        """INSERT INTO delayed_refreshes
        SELECT unnest(%(ids)s::bigint[]), clock_timestamp() + %(seconds)s * interval '1 second'
        ON CONFLICT (target_id) DO UPDATE SET due_at = excluded.due_at""",
        ids=sorted(set(target_ids)),
        seconds=seconds,
    )


def take_due_refresh() -> tuple[int, str] | None:
    """Remove one whose target has no edit under way. Returns the target and its server's role."""
    taken = sql(
        f"""DELETE FROM delayed_refreshes d USING targets t JOIN servers s ON s.id = t.server_id
        WHERE t.id = d.target_id AND d.target_id = (
            SELECT target_id FROM delayed_refreshes due JOIN targets t ON t.id = target_id
            WHERE due_at <= clock_timestamp() AND NOT EXISTS (
                SELECT FROM edits other WHERE {_IS_OPEN} AND other.status IN ('queued', 'running')
                    AND other.server_id = t.server_id AND t.key = ANY(other.keys))
            ORDER BY due_at LIMIT 1 FOR UPDATE OF due SKIP LOCKED)
        RETURNING t.id, s.role"""
    ).first()
    return (taken.id, taken.role) if taken else None
