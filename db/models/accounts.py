import uuid
from datetime import datetime

from sqlalchemy import ForeignKey, Index, Text, any_, func, select, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from core.permissions import granted
from db.models.base import Base, Created, RandomKey, Updated


class Role(Base):
    """A custom role. The built-in ones are in `core.permissions`."""

    __tablename__ = "roles"

    id: Mapped[RandomKey]
    key: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    description: Mapped[str]
    permissions: Mapped[list[str]]
    created_at: Mapped[Created]
    updated_at: Mapped[Updated]


class User(Base):
    __tablename__ = "users"
    __table_args__ = (Index("users_username_key", text("lower(username)"), unique=True),)

    id: Mapped[RandomKey]
    username: Mapped[str]
    password_hash: Mapped[str]
    email: Mapped[str] = mapped_column(default="")
    display_name: Mapped[str] = mapped_column(default="")
    role_keys: Mapped[list[str]] = mapped_column()
    disabled: Mapped[bool] = mapped_column(default=False)
    last_login_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    updated_at: Mapped[Updated]

    # Loaded with the user, so that checking a request stays one query.
    custom_permissions: Mapped[list[str]] = column_property(
        func.array(
            select(func.unnest(Role.permissions))
            .where(Role.key == any_(role_keys))
            .correlate_except(Role)
            .scalar_subquery(),
            type_=ARRAY(Text),
        ),
        expire_on_flush=False,
    )

    @property
    def permissions(self) -> frozenset[str]:
        return granted(self.role_keys, self.custom_permissions)


class Login(Base):
    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"), index=True)
    expires_at: Mapped[datetime]
    last_seen_at: Mapped[Created]

    user: Mapped[User] = relationship(lazy="joined")


class ApiToken(Base):
    """Acts as its user, for a script."""

    __tablename__ = "api_tokens"
    __table_args__ = (Index("api_tokens_name_key", "user_id", text("lower(name)"), unique=True),)

    id: Mapped[RandomKey]
    token_hash: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[uuid.UUID] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"))
    name: Mapped[str]
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]
    created_at: Mapped[Created]

    user: Mapped[User] = relationship(lazy="joined")
