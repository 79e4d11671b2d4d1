from datetime import datetime
from typing import Any

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped

from core.messages import Message
from db.models.base import Base, Created, RandomKey, Updated

OPEN = text("dismissed_at IS NULL AND read_at IS NULL")


class Notification(Base):
    __tablename__ = "notifications"
    __table_args__ = (
        Index("notifications_open_key", "source_type", "source_id", unique=True, postgresql_where=OPEN),
        Index("notifications_shown_idx", "source_type", "source_id", postgresql_where=text("dismissed_at IS NULL")),
    )

    id: Mapped[RandomKey]
    level: Mapped[str]
    title: Mapped[Message]
    message: Mapped[Message]
    source_type: Mapped[str]
    source_id: Mapped[str]
    details: Mapped[dict[str, Any]]
    read_at: Mapped[datetime | None]
    dismissed_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    updated_at: Mapped[Updated]
