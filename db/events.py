"""Events follow the commit. They wait in PostgreSQL, so a crash or a Redis outage neither loses nor reorders them."""

import uuid
from typing import Any

from core.messages import Message, Phrase
from core.times import now, rfc3339
from db.app import after_commit, sql, to_json, transaction
from db.runtime import events, locks

UPDATED = Phrase("event.updated", "The snapshot was updated")


def emit(event_type: str, status: str, message: Message, task_id: uuid.UUID | None = None, **fields: Any) -> None:
    """Announce something, if the current transaction commits."""
    event = {
        "type": event_type,
        "taskId": str(task_id or ""),
        "status": status,
        "message": message.text(),
        "createdAt": rfc3339(now()),
        **fields,
    }
    sql("INSERT INTO unsent_events (event) VALUES (%(event)s)", event=to_json(event))
    after_commit(send_to_redis)


def emit_updated(task_id: uuid.UUID | None = None) -> None:
    """Tell clients to read the snapshot again."""
    emit("runtime.updated", "success", UPDATED(), task_id)


def send_to_redis() -> None:
    """Bring the lock keys in step and publish the waiting events. One process at a time, to keep their order."""
    with transaction():
        sql("SET LOCAL lock_timeout = '2s'; SELECT pg_advisory_xact_lock(hashtext('netledger.events'))")
        unsent, task_locks, delayed, agent_holds = sql(
            """WITH sent AS (DELETE FROM unsent_events RETURNING *)
            SELECT (SELECT jsonb_agg(event ORDER BY id) FROM sent),
                (SELECT jsonb_object_agg(lock_key, id) FROM tasks
                    WHERE status IN ('queued', 'running') AND lock_key IS NOT NULL),
                (SELECT jsonb_object_agg(concat_ws(':', 'operation-refresh',
                        CASE s.role WHEN 'DNS' THEN 'dns.zone' ELSE 'dhcp.scope' END, s.id, t.key), due_at)
                    FROM delayed_refreshes JOIN targets t ON t.id = target_id JOIN servers s ON s.id = t.server_id),
                (SELECT jsonb_object_agg(h.resource, (SELECT task_id FROM jobs WHERE id = h.job_id)) FROM holds h)"""
        ).one()
        locks.mirror((task_locks or {}) | (delayed or {}), agent_holds or {})
        events.publish(unsent or ())
