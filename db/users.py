"""The list of users."""

import uuid

from sqlalchemy import any_, exists, func, literal, select

from core.errors import NotFound
from core.messages import Phrase
from core.permissions import ADMIN
from db.app import db
from db.models.accounts import User
from db.paging import Listing
from db.statements import lock_subject, save_unique

NOT_FOUND = Phrase("user_not_found", "There is no such user.")
EXISTS = Phrase("user_exists", "A user with this name exists already.")


def lock_all() -> None:
    """Users and roles change one at a time. Two admins could otherwise disable each other in the same moment."""
    lock_subject("users")


def get(user_id: uuid.UUID) -> User:
    if user := db.session.get(User, user_id):
        return user
    raise NotFound(NOT_FOUND())


def save(user: User) -> None:
    save_unique(user, EXISTS, "username")


def remove(user: User) -> None:
    db.session.delete(user)


def has_admin() -> bool:
    return bool(db.session.scalar(select(exists().where(literal(ADMIN) == any_(User.role_keys), ~User.disabled))))


def listing() -> Listing:
    shown = (column for column in User.__table__.c if column.name != "password_hash")
    return Listing(
        select(*shown),
        User.id,
        searched=[User.username, User.display_name, User.email],
        sorts={
            "username": [func.lower(User.username)],
            "displayName": [func.lower(User.display_name)],
            "email": [func.lower(User.email)],
            "role": [User.role_keys],
            "disabled": [User.disabled],
            "lastLoginAt": [User.last_login_at],
        },
    )
