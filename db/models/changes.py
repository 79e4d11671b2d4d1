import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, SerialKey


class LoggedChange(Base):
    """An entry of the change feed. It has its own copy of the values, which later renewals leave alone."""

    __tablename__ = "changes"
    __table_args__ = (
        Index(None, "read_at", "id"),
        Index(None, "server_id", "read_at", "id"),
        Index(None, "target_id", "read_at", "id"),
        Index(None, "kind", "read_at", "id"),
        Index(None, "subject", "read_at", postgresql_where=text("subject IS NOT NULL")),
    )

    id: Mapped[SerialKey]
    server_id: Mapped[uuid.UUID]
    target_id: Mapped[int | None] = mapped_column(BigInteger, comment="Null for a server's first sync")
    read_at: Mapped[datetime] = mapped_column(comment="The read that showed it")
    previous_read_at: Mapped[datetime | None] = mapped_column(comment="The last read that did not, where that is known")
    subject: Mapped[int | None] = mapped_column(BigInteger, comment="Finds the same change on a DNS replica")
    kind: Mapped[str]
    action: Mapped[str]
    before: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    after: Mapped[dict[str, Any] | None] = mapped_column(JSON)
