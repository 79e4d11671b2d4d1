from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class Schedule(Base):
    """`anchor` is when the interval took effect; intervals of several days count from its date."""

    __tablename__ = "schedules"

    name: Mapped[str] = mapped_column(primary_key=True)
    interval_minutes: Mapped[int]
    anchor: Mapped[datetime]
    last_boundary: Mapped[datetime | None]
