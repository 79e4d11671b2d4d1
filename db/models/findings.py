"""What is wrong in the snapshot, and how full each scope has been."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, Index, text
from sqlalchemy.dialects.postgresql import ARRAY, INET, JSONB
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class Finding(Base):
    """It lasts for as long as the snapshot shows it. Until it is raised it is a suspicion, which nobody sees."""

    __tablename__ = "findings"
    __table_args__ = (Index(None, "due_at", postgresql_where=text("raised_at IS NULL")),)

    id: Mapped[uuid.UUID] = mapped_column(primary_key=True, comment="A hash of what it is about")
    kind: Mapped[str]
    network: Mapped[str]
    subject: Mapped[str]
    address: Mapped[str | None] = mapped_column(INET)
    other: Mapped[str]
    evidence: Mapped[list[dict[str, Any]]] = mapped_column(JSONB)
    witnesses: Mapped[list[int]] = mapped_column(ARRAY(BigInteger), comment="The targets that it rests on")
    first_seen: Mapped[datetime]
    due_at: Mapped[datetime] = mapped_column(comment="It is raised once every witness has been read since")
    raised_at: Mapped[datetime | None]
    dismissed_at: Mapped[datetime | None]
    dismissed_by: Mapped[str | None]


class FindingCheck(Base):
    """The last run of a group of checks, or of the pass as a whole."""

    __tablename__ = "finding_checks"

    name: Mapped[str] = mapped_column(primary_key=True)
    mark: Mapped[str] = mapped_column(comment="Stands for what it read. While that is the same, so is its result")
    checked_at: Mapped[datetime]
    took: Mapped[timedelta]
    expires_at: Mapped[datetime | None] = mapped_column(comment="When time alone may have changed its result")


class UsageSample(Base):
    """A read that found a scope's usage changed. It holds until the next sample."""

    __tablename__ = "usage_samples"

    target_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    at: Mapped[datetime] = mapped_column(primary_key=True, index=True)
    used: Mapped[int] = mapped_column(BigInteger)
    size: Mapped[int] = mapped_column(BigInteger)
