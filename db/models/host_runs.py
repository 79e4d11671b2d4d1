"""Collect and sync runs. A run has one snapshot per region, and the newest collect run's snapshots have rows."""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from core.messages import Message
from db.models.base import Base, SerialKey

RETAINED = "retained"
CLEANUP_PENDING = "pending"
CLEANUP_FAILED = "failed"
SUMMARY_ONLY = "summary_only"


class HostConfig(Base):
    """At most one row. Without it, `core.hosts.config.Config`'s defaults hold."""

    __tablename__ = "host_config"

    id: Mapped[bool] = mapped_column(primary_key=True)
    config: Mapped[dict[str, Any]]


class HostRun(Base):
    """It gets `finished_at` only once every snapshot has a status, so a finished run is a complete batch."""

    __tablename__ = "host_runs"
    __table_args__ = (Index(None, "run_type", "finished_at", "id"), Index(None, "started_at"))

    id: Mapped[uuid.UUID] = mapped_column(primary_key=True, comment="Its task's, whose row is the run's lock")
    run_type: Mapped[str]
    status: Mapped[str]
    reason_code: Mapped[str] = mapped_column(default="")
    config_version: Mapped[int]
    summary: Mapped[dict[str, Any]] = mapped_column(default=dict)
    started_at: Mapped[datetime]
    deadline_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]

    snapshots: Mapped[list["RegionSnapshot"]] = relationship(
        order_by="RegionSnapshot.id", lazy="selectin", passive_deletes=True
    )


class RegionSnapshot(Base):
    """Added with its run, filled in once, and never changed again but for its clean-up."""

    __tablename__ = "region_snapshots"
    __table_args__ = (
        Index(None, "run_id", "region_id", unique=True),
        Index(None, "cleanup_status", postgresql_where=text("cleanup_status <> 'summary_only'")),
    )

    id: Mapped[SerialKey]
    run_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(HostRun.id, ondelete="CASCADE"))
    region_id: Mapped[uuid.UUID]
    region_name: Mapped[str]
    source_version: Mapped[int]
    row_quota: Mapped[int]
    byte_quota: Mapped[int]
    status: Mapped[str] = mapped_column(default="pending")
    reason_code: Mapped[str] = mapped_column(default="")
    error: Mapped[Message | None] = mapped_column(comment="For admins only")
    child_execution_id: Mapped[str] = mapped_column(default="", comment="Unit and attempt; empty if none began")
    summary: Mapped[dict[str, Any]] = mapped_column(default=dict)
    missing_hosts: Mapped[list[str]] = mapped_column(default=list, comment="The first few addresses")
    byte_size: Mapped[int] = mapped_column(default=0)
    cleanup_status: Mapped[str] = mapped_column(default=SUMMARY_ONLY)
    cleanup_failures: Mapped[int] = mapped_column(default=0)


snapshot_rows = Table(
    "snapshot_rows",
    Base.metadata,
    Column("snapshot_id", BigInteger, primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("searched", Text(collation="C"), nullable=False, comment="The searched fields, case-folded, one a line"),
    Column("row_key", Text(collation="C"), nullable=False, unique=True),
    Column("payload", Text, nullable=False, comment="JSON"),
)
