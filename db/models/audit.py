from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base, Created, SerialKey


class AuditEntry(Base):
    __tablename__ = "audit"

    id: Mapped[SerialKey]
    ts: Mapped[Created] = mapped_column(index=True)
    user: Mapped[str]
    ip_address: Mapped[str | None]
    module: Mapped[str]
    action: Mapped[str]
    target: Mapped[str]
    result: Mapped[str]
    detail: Mapped[dict[str, Any]]
