"""What the processes that share a database know of each other."""

from datetime import datetime

from sqlalchemy import CheckConstraint
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, RandomKey


class Installation(Base):
    __tablename__ = "installation"
    __table_args__ = (CheckConstraint("only_row", name="installation_only_row_check"),)

    only_row: Mapped[bool] = mapped_column(primary_key=True)
    key_fingerprint: Mapped[str] = mapped_column(comment="Of the secret key that encrypts the credentials")
    tables: Mapped[list[str]] = mapped_column(comment="Netledger's own, for a backup or restore by any other release")


class Heartbeat(Base):
    """A web server, worker or scheduler. Its times are by the database's clock."""

    __tablename__ = "heartbeats"

    id: Mapped[RandomKey]
    role: Mapped[str]
    host: Mapped[str]
    pid: Mapped[int]
    version: Mapped[str]
    queues: Mapped[list[str]]
    threads: Mapped[int]
    started_at: Mapped[datetime]
    seen_at: Mapped[datetime]
