"""Targets, the rows that they hold now, and the rows that they held."""

import uuid
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Boolean, Column, DateTime, ForeignKey, Identity, Index, Table, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, CIDR, INET
from sqlalchemy.orm import Mapped, mapped_column
from sqlalchemy.types import TypeEngine

from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.messages import Message
from core.rows import Row
from db.models.base import Base, SerialKey
from db.models.servers import Server

TIME = DateTime(timezone=True)
# Byte order makes indexes much cheaper to fill than a language's collation does.
TEXT = Text(collation="C")


class Target(Base):
    """A zone or scope of one server. One that is removed stays for its history, and is used again if it returns."""

    __tablename__ = "targets"
    __table_args__ = (Index("targets_server_id_key_key", "server_id", "key", unique=True),)

    id: Mapped[SerialKey]
    server_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(Server.id))
    key: Mapped[str] = mapped_column(comment="The zone's name in lower case, or the scope's id on its server")
    digest: Mapped[str | None]
    marker: Mapped[str | None] = mapped_column(comment="While the server gives the same one, a read may be skipped")
    marked_at: Mapped[datetime | None] = mapped_column(comment="When the read that gave the marker began")
    counts: Mapped[dict[str, Any]] = mapped_column(server_default="{}", comment="Rows held, by kind")
    as_of: Mapped[datetime] = mapped_column(comment="A read that began before this may not change the target")
    read_at: Mapped[datetime | None] = mapped_column(comment="When the last successful read began")
    error: Mapped[Message | None]
    removed_at: Mapped[datetime | None]


class TargetReads(Base):
    """The times of a target's successful reads on one UTC day. A change happened between two of them."""

    __tablename__ = "target_reads"

    target_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    times: Mapped[list[datetime]] = mapped_column(ARRAY(TIME))


class RowTables(NamedTuple):
    current: Table
    history: Table


def _row_tables(kind: type[Row], nullable: tuple[str, ...] = (), **types: TypeEngine[Any]) -> RowTables:
    """`since` is the read that first showed this version, and `until` the first that no longer did.

    `first_seen` is null while it equals `since`. `renewed_at` is the last read that overwrote an expiry or a serial.
    There is no foreign key: it would slow a first sync by a fifth.
    """

    def shared() -> list[Column[Any]]:
        return [
            Column("target_id", BigInteger, nullable=False),
            Column("first_seen", TIME),
            Column("since", TIME, nullable=False),
            Column("renewed_at", TIME),
            *(Column(name, type_, nullable=name in nullable) for name, type_ in types.items()),
        ]

    current = Table(
        kind.kind,
        Base.metadata,
        Column("id", BigInteger, Identity(cache=100), primary_key=True),
        Column("fingerprint", BigInteger, nullable=False),
        *shared(),
    )
    history = Table(
        f"{kind.kind}_history",
        Base.metadata,
        Column("id", BigInteger, nullable=False),
        Column("until", TIME, nullable=False),
        *shared(),
        Index(None, "target_id", "until"),
        Index(None, "id"),
    )
    return RowTables(current, history)


ROW_TABLES: dict[type[Row], RowTables] = {
    Zone: _row_tables(Zone, ("network",), name=TEXT, type=TEXT, reverse=Boolean(), dynamic_update=TEXT, network=CIDR()),
    Record: _row_tables(Record, ("address",), name=TEXT, type=TEXT, value=TEXT, ttl=BigInteger(), address=INET()),
    Scope: _row_tables(
        Scope,
        ("default_gateway", "start_range", "end_range"),
        external_id=TEXT,
        name=TEXT,
        description=TEXT,
        subnet=INET(),
        default_gateway=INET(),
        start_range=INET(),
        end_range=INET(),
        lease_duration_seconds=BigInteger(),
        state=TEXT,
    ),
    Lease: _row_tables(Lease, ("expires_at",), ip=INET(), mac=TEXT, hostname=TEXT, state=TEXT, expires_at=TIME),
    Reservation: _row_tables(Reservation, ip=INET(), mac=TEXT, name=TEXT, description=TEXT),
    Exclusion: _row_tables(Exclusion, start_ip=INET(), end_ip=INET()),
}

zones = ROW_TABLES[Zone].current
records = ROW_TABLES[Record].current
scopes = ROW_TABLES[Scope].current
leases = ROW_TABLES[Lease].current
reservations = ROW_TABLES[Reservation].current
exclusions = ROW_TABLES[Exclusion].current

Index(None, zones.c.target_id, unique=True)
Index(None, scopes.c.target_id, unique=True)
records.append_constraint(Index("records_target_id_name_idx", "target_id", text("lower(name)"), "id"))
Index(None, records.c.address, postgresql_where=text("address IS NOT NULL"))
Index(None, leases.c.target_id, leases.c.ip)
Index(None, reservations.c.target_id, reservations.c.ip)
Index(None, exclusions.c.target_id)

# For searches. A first sync pays for each index on a current table, so leases are found by address through their
# scopes, and records by name through their zones.
Index(None, leases.c.mac)
leases.append_constraint(Index("leases_hostname_idx", text("lower(hostname)")))
Index(None, reservations.c.ip)

_past_records, _past_leases = ROW_TABLES[Record].history, ROW_TABLES[Lease].history
_past_records.append_constraint(Index("records_history_target_id_name_idx", "target_id", text("lower(name)")))
Index(None, _past_records.c.address, postgresql_where=text("address IS NOT NULL"))
Index(None, _past_leases.c.target_id, _past_leases.c.ip)
Index(None, _past_leases.c.mac)
_past_leases.append_constraint(Index("leases_history_hostname_idx", text("lower(hostname)")))
Index(None, ROW_TABLES[Reservation].history.c.ip)
