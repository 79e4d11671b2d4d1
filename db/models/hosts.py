"""Regions, their hosts and processes, and the periods in which each host was seen."""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, INET, JSONB
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, Created, RandomKey, SerialKey

REPORTING = "reporting"
FAILING = "failed"
MISSING = "missing"
# On a region's list, and not yet looked for.
UNSEEN = "unseen"
HOST_STATUSES = (REPORTING, FAILING, MISSING, UNSEEN)


class Region(Base):
    """A deleted region stays, without its credentials, because periods name it."""

    __tablename__ = "regions"
    __table_args__ = (
        Index("regions_name_key", text("lower(name)"), unique=True, postgresql_where=text("deleted_at IS NULL")),
    )

    id: Mapped[RandomKey]
    name: Mapped[str]
    network: Mapped[str] = mapped_column(default="default", comment="Addresses join only within one")
    source_url: Mapped[str] = mapped_column(default="")
    selector: Mapped[str] = mapped_column(default="")
    encrypted_authorization: Mapped[str | None]
    tls_insecure: Mapped[bool] = mapped_column(default=False)
    source_version: Mapped[int] = mapped_column(default=1, comment="A read of an earlier one is not stored")
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]


class ExpectedHost(Base):
    __tablename__ = "expected_hosts"

    region_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(Region.id), primary_key=True)
    address: Mapped[str] = mapped_column(INET, primary_key=True)
    name: Mapped[str]
    os_type: Mapped[str]
    organization: Mapped[str]


class Host(Base):
    """What is known of a host now. One that falls silent stays, as `missing`."""

    __tablename__ = "hosts"
    __table_args__ = (Index(None, "region_id", "address", unique=True), Index(None, "address"))

    id: Mapped[SerialKey]
    region_id: Mapped[uuid.UUID]
    address: Mapped[str] = mapped_column(INET)
    name: Mapped[str] = mapped_column(comment="As the host reports it, or else as its region's list has it")
    mac: Mapped[str] = mapped_column(server_default="", comment="12 hex digits in lower case, or empty")
    os_type: Mapped[str]
    facts: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    organization: Mapped[str] = mapped_column(server_default="")
    expected: Mapped[bool] = mapped_column(server_default="false", comment="On its region's list at the last sync")
    status: Mapped[str]
    error: Mapped[str] = mapped_column(server_default="", comment="For admins only")
    listeners: Mapped[list[dict[str, Any]]] = mapped_column(
        JSONB, server_default="[]", comment="name, exe and ports of each listening program. For admins only"
    )
    process_digest: Mapped[int] = mapped_column(BigInteger, server_default="0")
    snapshot_id: Mapped[int | None] = mapped_column(BigInteger, comment="The last one that had a sample of it")
    first_observed: Mapped[datetime | None]
    last_observed: Mapped[datetime | None]


class HostPeriod(Base):
    """A time in which a host kept its name, MAC and listeners. A host that reports has one open period.

    The first two times are those of samples. The change happened between `last_observed` and `ended_at`.
    """

    __tablename__ = "host_periods"
    __table_args__ = (
        Index(None, "address", "first_observed"),
        Index("host_periods_open_key", "region_id", "address", unique=True, postgresql_where=text("ended_at IS NULL")),
        Index(None, "ended_at", postgresql_where=text("ended_at IS NOT NULL")),
    )

    id: Mapped[SerialKey]
    region_id: Mapped[uuid.UUID]
    address: Mapped[str] = mapped_column(INET)
    name: Mapped[str]
    mac: Mapped[str]
    listeners: Mapped[list[dict[str, Any]]] = mapped_column(JSONB)
    first_observed: Mapped[datetime]
    last_observed: Mapped[datetime]
    ended_at: Mapped[datetime | None] = mapped_column(comment="When it was first seen changed, or found silent")
    unwatched: Mapped[bool] = mapped_column(
        server_default="false", comment="It ended with a deletion or a gap in the samples, and with no change"
    )


# Already redacted, and replaced whole for each host whose processes changed.
processes = Table(
    "host_processes",
    Base.metadata,
    Column("host_id", BigInteger, nullable=False, index=True),
    *(Column(name, Text, nullable=False) for name in ("pid", "name", "arg", "exe", "cwd")),
    Column("ports", ARRAY(Integer), nullable=False, comment="The TCP ports that it listens on"),
)
