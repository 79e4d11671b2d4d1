"""Webhooks, and the deliveries that wait for them."""

import uuid
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import case, func, select, update

from core.errors import NotFound
from core.messages import Message, Phrase
from core.times import now, rfc3339
from core.webhooks import BACKOFF, MOST_ATTEMPTS
from db.app import db, sql, to_json
from db.models.webhooks import DELIVERED, FAILED, PENDING, Delivery, Webhook
from db.paging import Listing

NOT_FOUND = Phrase("webhook_not_found", "There is no such webhook.")


def body_of(event_type: str, data: Mapping[str, Any]) -> str:
    return to_json({"type": event_type, "timestamp": rfc3339(now()), "data": data})


def publish(event_type: str, describe: Callable[[], Mapping[str, Any]]) -> None:
    """Deliver an event, if the current transaction commits, to the webhooks whose topic is its type's first word."""
    # Locked, or one that is being deleted would fail the caller's transaction on the foreign key.
    listening = "SELECT id FROM webhooks WHERE enabled AND %(topic)s = ANY(topics) FOR KEY SHARE"
    if ids := sql(listening, topic=event_type.partition(".")[0]).scalars().all():
        sql(
            """INSERT INTO webhook_deliveries (id, webhook_id, type, body, due_at, created_at)
            SELECT gen_random_uuid(), unnest(%(ids)s), %(type)s, %(body)s, clock_timestamp(), clock_timestamp()""",
            ids=ids,
            type=event_type,
            body=body_of(event_type, describe()),
        )


def claim(lease: timedelta) -> tuple[Webhook, Delivery] | None:
    """A due delivery of the free webhook that has waited longest. Each webhook gets one call at a time."""
    claimed = sql(
        """WITH due AS (
            SELECT w.id AS webhook_id, d.id FROM webhooks w, LATERAL (
                SELECT id FROM webhook_deliveries
                WHERE webhook_id = w.id AND status = 'pending' AND due_at <= statement_timestamp()
                ORDER BY due_at LIMIT 1) d
            WHERE enabled AND busy_until <= now() ORDER BY busy_until LIMIT 1 FOR NO KEY UPDATE OF w SKIP LOCKED),
        leased AS (UPDATE webhooks w SET busy_until = now() + %(lease)s FROM due WHERE w.id = due.webhook_id)
        UPDATE webhook_deliveries d SET attempts = attempts + 1, due_at = now() + %(lease)s
        FROM due WHERE d.id = due.id RETURNING d.webhook_id, d.id""",
        lease=lease,
    ).first()
    if claimed is None:
        return None
    return db.session.get_one(Webhook, claimed.webhook_id), db.session.get_one(Delivery, claimed.id)


def finish(delivery: Delivery, error: Message | None) -> str | None:
    """Note how an attempt ended, and return the new status. None if its lease ran out and another took over."""
    # The webhook is locked first, as in `claim` and in a delete.
    webhook = db.session.get(Webhook, delivery.webhook_id, with_for_update={"key_share": True})
    status = DELIVERED if error is None else PENDING if delivery.attempts < MOST_ATTEMPTS else FAILED
    wait = BACKOFF[delivery.attempts - 1] if status == PENDING else timedelta()
    own = update(Delivery).filter_by(id=delivery.id, attempts=delivery.attempts)
    noted = db.session.scalar(own.values(status=status, error=error, due_at=func.now() + wait).returning(Delivery.id))
    if not (webhook and noted):
        return None
    webhook.busy_until = webhook.last_attempt_at = func.now()
    webhook.last_error = error
    return status


def get(webhook_id: uuid.UUID, *, lock: bool = False) -> Webhook:
    if webhook := db.session.get(Webhook, webhook_id, with_for_update=lock):
        return webhook
    raise NotFound(NOT_FOUND())


def count_by_status() -> dict[str, int]:
    counts = sql("SELECT status, count(*) AS total FROM webhook_deliveries GROUP BY status")
    return dict.fromkeys((PENDING, DELIVERED, FAILED), 0) | {row.status: row.total for row in counts}


def listing() -> Listing:
    pending = select(func.count()).where(Delivery.webhook_id == Webhook.id, Delivery.status == PENDING)
    shown = (column for column in Webhook.__table__.c if not column.name.startswith("encrypted_"))
    return Listing(
        select(*shown, pending.scalar_subquery().label("pending")),
        Webhook.id,
        searched=[Webhook.name, Webhook.origin],
        sorts={"name": [func.lower(Webhook.name)], "createdAt": [Webhook.created_at]},
    )


def deliveries(webhook_id: uuid.UUID) -> Listing:
    shown = (column for column in Delivery.__table__.c if column.name != "body")
    next_attempt = case((Delivery.status == PENDING, Delivery.due_at)).label("next_attempt_at")
    return Listing(
        select(*shown, next_attempt).where(Delivery.webhook_id == get(webhook_id).id),
        Delivery.id,
        searched=[Delivery.type, Delivery.status],
        sorts={"-createdAt": [Delivery.created_at], "status": [Delivery.status], "type": [Delivery.type]},
    )
