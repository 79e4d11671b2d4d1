"""Passwords and logins."""

from datetime import timedelta
from functools import cache

from sqlalchemy import delete, exists, func, select, update
from werkzeug.security import check_password_hash, generate_password_hash

from core.config import config
from core.secrets import new_token, token_hash
from core.times import now
from db import tokens
from db.app import db, transaction
from db.models.accounts import Login, User


def has_users() -> bool:
    return bool(db.session.scalar(select(exists(User))))


def add_user(username: str, password: str, role_keys: list[str]) -> User:
    user = User(username=username, password_hash=generate_password_hash(password), role_keys=role_keys)
    db.session.add(user)
    return user


def lock_user_named(username: str) -> User | None:
    """Locked, so that a sign-in with the old password cannot slip past a change of it."""
    named = select(User).where(func.lower(User.username) == func.lower(username.strip()))
    return db.session.scalar(named.with_for_update(key_share=True, of=User))


def has_password(user: User | None, password: str) -> bool:
    # An unknown name costs the same time as a wrong password, so that names cannot be found by trying.
    return check_password_hash(user.password_hash if user else _decoy_hash(), password)


def set_password(user: User, password: str, *, keeping_token: str = "") -> None:
    user.password_hash = generate_password_hash(password)
    close_logins(user, keeping_token=keeping_token)


def open_login(user: User) -> tuple[str, Login]:
    """Returns the token, which is stored only as a hash."""
    db.session.execute(delete(Login).where(Login.user_id == user.id, Login.expires_at < now()))
    token = new_token()
    login = Login(token_hash=token_hash(token), user=user, expires_at=now() + timedelta(hours=config().login_hours))
    user.last_login_at = now()
    db.session.add(login)
    return token, login


def close_login(token: str) -> User | None:
    """Returns whose it was."""
    closed = delete(Login).where(Login.token_hash == token_hash(token)).returning(Login.user_id)
    user_id = db.session.scalar(closed)
    return db.session.get(User, user_id) if user_id else None


def close_logins(user: User, *, keeping_token: str = "") -> None:
    db.session.execute(delete(Login).where(Login.user_id == user.id, Login.token_hash != token_hash(keeping_token)))


def user_of(token: str) -> User | None:
    """Whose login or API token this is, if it is still good. Notes the activity, in a transaction of its own."""
    with transaction():
        user = tokens.user_of(token) if tokens.is_api_token(token) else _user_of_login(token)
        return None if user is None or user.disabled else user


def _user_of_login(token: str) -> User | None:
    login = db.session.get(Login, token_hash(token))
    if login is None or login.expires_at < now():
        return None
    idle = now() - login.last_seen_at
    if idle > timedelta(hours=config().login_idle_hours):
        return None
    if idle > tokens.ACTIVITY_STEP:
        db.session.execute(update(Login).filter_by(token_hash=login.token_hash).values(last_seen_at=now()))
    return login.user


@cache
def _decoy_hash() -> str:
    return generate_password_hash(new_token())
