"""Things that an admin should look at. All users share which of them have been read."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import redis
from sqlalchemy import ColumnElement, Text, cast, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from core.errors import NotFound
from core.messages import Message, Phrase
from core.times import now
from db import audit, webhooks
from db.app import after_commit, db
from db.audit import Caller
from db.models.notifications import OPEN, Notification
from db.paging import Listing
from db.runtime import cache

NOT_FOUND = Phrase("notification_not_found", "There is no such notification.")

_shown = Notification.dismissed_at.is_(None)


def notify(source_type: str, source_id: str, level: str, title: Message, message: Message, **details: Any) -> None:
    """Nothing is added while the same source has an unread notification."""
    source = {"source_type": source_type, "source_id": source_id}
    notification = insert(Notification).values(**source, level=level, title=title, message=message, details=details)
    notification = notification.on_conflict_do_nothing(index_elements=list(source), index_where=OPEN)
    if added := db.session.execute(notification.returning(Notification.__table__)).first():
        webhooks.publish("notification.raised", partial(_described, added))
        after_commit(cache.forget, cache.UNREAD_COUNT)


def is_shown(source_type: str, source_id: str) -> bool:
    return bool(db.session.scalar(select(exists().where(_shown, _of_source(source_type, source_id)))))


def shown_of(source_type: str) -> set[str]:
    return set(
        db.session.scalars(select(Notification.source_id).where(_shown, Notification.source_type == source_type))
    )


def dismiss(source_type: str, source_id: str) -> None:
    """For when the cause has gone away."""
    for dismissed in _change(_of_source(source_type, source_id), dismissed_at=now()):
        webhooks.publish("notification.cleared", partial(_described, dismissed))


def mark_read(notification_id: uuid.UUID, caller: Caller) -> None:
    if not _change(Notification.id == notification_id, read_at=func.coalesce(Notification.read_at, now())):
        raise NotFound(NOT_FOUND())
    audit.record(caller, "System", "notifications.read", str(notification_id))


def mark_all_read(caller: Caller) -> None:
    count = len(_change(Notification.read_at.is_(None), read_at=now()))
    audit.record(caller, "System", "notifications.read_all", "all", count=count)


def clear(caller: Caller) -> None:
    audit.record(caller, "System", "notifications.clear", "all", count=len(_change(dismissed_at=now())))


def unread_count() -> int:
    count = db.session.scalar(select(func.count()).select_from(Notification).where(OPEN)) or 0
    with suppress(redis.RedisError):
        cache.show_unread_count(count)
    return count


def listing() -> Listing:
    """Those that have not been dismissed."""
    return Listing(
        select(Notification.__table__).where(_shown),
        Notification.id,
        searched=[Notification.source_type, cast(Notification.details, Text)],
        sorts={"-createdAt": [Notification.created_at], "level": [Notification.level]},
    )


def _of_source(source_type: str, source_id: str) -> ColumnElement[bool]:
    return (Notification.source_type == source_type) & (Notification.source_id == source_id)


def _change(*conditions: ColumnElement[bool], **values: Any) -> Sequence[Any]:
    change = update(Notification).where(_shown, *conditions).values(values).returning(Notification.__table__)
    if changed := db.session.connection().execute(change).all():
        after_commit(cache.forget, cache.UNREAD_COUNT)
    return changed


def _described(notification: Any) -> dict[str, Any]:
    return {
        "id": notification.id,
        "level": notification.level,
        "code": notification.message.code,
        "title": notification.title.text(),
        "message": notification.message.text(),
        "sourceType": notification.source_type,
        "sourceId": notification.source_id,
        "metadata": notification.details,
    }
