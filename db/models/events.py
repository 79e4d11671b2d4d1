from typing import Any

from sqlalchemy.orm import Mapped

from db.models.base import Base, SerialKey


class UnsentEvent(Base):
    """Written with the change that it announces, and deleted once Redis has it."""

    __tablename__ = "unsent_events"

    id: Mapped[SerialKey]
    event: Mapped[dict[str, Any]]
