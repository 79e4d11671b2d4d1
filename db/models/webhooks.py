import uuid
from datetime import datetime

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from core.messages import Message
from db.models.base import Base, Created, RandomKey

PENDING = "pending"
DELIVERED = "delivered"
FAILED = "failed"


class Webhook(Base):
    __tablename__ = "webhooks"

    id: Mapped[RandomKey]
    name: Mapped[str]
    origin: Mapped[str] = mapped_column(comment="The part of the URL that is shown")
    encrypted_url: Mapped[str | None]
    encrypted_secret: Mapped[str | None]
    topics: Mapped[list[str]]
    enabled: Mapped[bool]
    tls_insecure: Mapped[bool]
    busy_until: Mapped[datetime] = mapped_column(server_default=text("now()"), comment="The lease of its one call")
    last_attempt_at: Mapped[datetime | None]
    last_error: Mapped[Message | None]
    created_at: Mapped[Created]


class Delivery(Base):
    """Written in the transaction of what it announces."""

    __tablename__ = "webhook_deliveries"
    __table_args__ = (
        Index("webhook_deliveries_due_idx", "webhook_id", "due_at", postgresql_where=text("status = 'pending'")),
        Index(None, "webhook_id", "created_at"),
    )

    id: Mapped[RandomKey]
    webhook_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(Webhook.id, ondelete="CASCADE"))
    type: Mapped[str]
    body: Mapped[str]
    status: Mapped[str] = mapped_column(server_default=PENDING)
    attempts: Mapped[int] = mapped_column(server_default="0")
    due_at: Mapped[datetime]
    error: Mapped[Message | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
