import uuid
from datetime import datetime

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from core.permissions import BUILTIN_ROLES
from db.models.base import Base, Created, RandomKey, Updated


class User(Base):
    __tablename__ = "users"
    __table_args__ = (Index("users_username_key", text("lower(username)"), unique=True),)

    id: Mapped[RandomKey]
    username: Mapped[str]
    password_hash: Mapped[str]
    email: Mapped[str] = mapped_column(default="")
    display_name: Mapped[str] = mapped_column(default="")
    role_keys: Mapped[list[str]]
    disabled: Mapped[bool] = mapped_column(default=False)
    last_login_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    updated_at: Mapped[Updated]

    @property
    def permissions(self) -> frozenset[str]:
        return frozenset().union(*(BUILTIN_ROLES[key] for key in self.role_keys))


class Login(Base):
    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"), index=True)
    expires_at: Mapped[datetime]
    last_seen_at: Mapped[Created]

    user: Mapped[User] = relationship(lazy="joined")
