"""Users and their logins."""

from datetime import timedelta
from functools import cache

from sqlalchemy import delete, exists, func, select
from werkzeug.security import check_password_hash, generate_password_hash

from core.config import config
from core.secrets import new_token, token_hash
from core.times import now
from db.app import db, transaction
from db.models.accounts import Login, User

_ACTIVITY_STEP = timedelta(minutes=5)


def has_users() -> bool:
    return bool(db.session.scalar(select(exists(User))))


def add_user(username: str, password: str, role_keys: list[str]) -> User:
    user = User(username=username, password_hash=generate_password_hash(password), role_keys=role_keys)
    db.session.add(user)
    return user


def authenticate(username: str, password: str) -> User | None:
    user = db.session.scalar(select(User).where(func.lower(User.username) == func.lower(username), ~User.disabled))
    # An unknown name costs the same time as a wrong password, so that names cannot be found by trying.
    return user if check_password_hash(user.password_hash if user else _decoy_hash(), password) else None


def open_login(user: User) -> tuple[str, Login]:
    """Returns the token, which is stored only as a hash."""
    db.session.execute(delete(Login).where(Login.expires_at < now()))
    token = new_token()
    login = Login(token_hash=token_hash(token), user=user, expires_at=now() + timedelta(hours=config().login_hours))
    user.last_login_at = now()
    db.session.add(login)
    return token, login


def close_login(token: str) -> None:
    db.session.execute(delete(Login).where(Login.token_hash == token_hash(token)))


def user_of(token: str) -> User | None:
    """Whose login this is, if it is still good. Notes the activity, in a transaction of its own."""
    with transaction():
        login = db.session.get(Login, token_hash(token))
        if login is None or login.user.disabled or login.expires_at < now():
            return None
        idle = now() - login.last_seen_at
        if idle > timedelta(hours=config().login_idle_hours):
            return None
        if idle > _ACTIVITY_STEP:
            login.last_seen_at = now()
        return login.user


@cache
def _decoy_hash() -> str:
    return generate_password_hash(new_token())
