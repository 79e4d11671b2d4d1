"""Things that an admin should look at."""

from typing import Any

from sqlalchemy import update
from sqlalchemy.dialects.postgresql import insert

from core.messages import Message
from core.times import now
from db.app import db
from db.models.notifications import OPEN, Notification


def notify(source_type: str, source_id: str, level: str, title: Message, message: Message, **details: Any) -> None:
    """Nothing is added while the same source has an unread notification."""
    source = {"source_type": source_type, "source_id": source_id}
    notification = insert(Notification).values(**source, level=level, title=title, message=message, details=details)
    db.session.execute(notification.on_conflict_do_nothing(index_elements=list(source), index_where=OPEN))


def dismiss(source_type: str, source_id: str) -> None:
    of_source = update(Notification).filter_by(source_type=source_type, source_id=source_id, dismissed_at=None)
    db.session.execute(of_source.values(dismissed_at=now()))
