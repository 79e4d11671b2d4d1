"""A bulk change is a file's dry run and, once that is applied, the account of each row."""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, Integer, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import Mapped, mapped_column

from core.bulk.outcomes import PLANNED
from core.messages import Message
from db.models.base import Base, Created, SerialKey

_OPTIONAL_JSON = JSONB(none_as_null=True)


class BulkChange(Base):
    __tablename__ = "bulk_changes"

    id: Mapped[SerialKey]
    role: Mapped[str]
    status: Mapped[str] = mapped_column(default=PLANNED, index=True)
    verdicts: Mapped[dict[str, Any]] = mapped_column(comment="How many rows have each")
    ignored_columns: Mapped[list[str]]
    user_id: Mapped[uuid.UUID | None] = mapped_column(comment="Who applied it or, until then, who uploaded it")
    username: Mapped[str]
    ip_address: Mapped[str | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class BulkRow(Base):
    __tablename__ = "bulk_rows"
    __table_args__ = (
        Index(None, "bulk_id", "result", "number", postgresql_where=text("result IS NOT NULL")),
        Index(None, "edit_id", postgresql_where=text("result IN ('running', 'unknown')")),
    )

    bulk_id: Mapped[int] = mapped_column(BigInteger, ForeignKey(BulkChange.id, ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, comment="As a spreadsheet shows it")
    server_id: Mapped[uuid.UUID | None]
    target: Mapped[str]
    subject: Mapped[str] = mapped_column(comment="What the row is about, in the file's words")
    verdict: Mapped[str]
    message: Mapped[Message | None]
    warnings: Mapped[list[Any] | None] = mapped_column(_OPTIONAL_JSON)
    plan: Mapped[dict[str, Any] | None] = mapped_column(_OPTIONAL_JSON, comment="Exactly what will be submitted")
    needs: Mapped[list[int] | None] = mapped_column(ARRAY(Integer), comment="Rows that must be applied before it")
    result: Mapped[str | None]
    edit_id: Mapped[int | None] = mapped_column(BigInteger)
