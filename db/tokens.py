"""Named API tokens, for scripts. Only their hashes are stored."""

import uuid
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update

from core.errors import NotFound
from core.messages import Phrase
from core.secrets import new_token, token_hash
from core.times import now
from db.app import db
from db.models.accounts import ApiToken, User
from db.paging import Listing
from db.statements import save_unique

NOT_FOUND = Phrase("token_not_found", "There is no such API token.")
NAME_EXISTS = Phrase("token_name_exists", "You have an API token with this name already.")

# No login's token has a dot.
PREFIX = "netledger."
# Use is noted no more often than this, so that reading stays free of writes.
ACTIVITY_STEP = timedelta(minutes=5)


def is_api_token(token: str) -> bool:
    return token.startswith(PREFIX)


def add(user: User, name: str, expires_at: datetime | None) -> tuple[str, ApiToken]:
    token = PREFIX + new_token()
    stored = ApiToken(token_hash=token_hash(token), user=user, name=name, expires_at=expires_at)
    save_unique(stored, NAME_EXISTS, "name")
    return token, stored


def remove(token_id: uuid.UUID, owner_id: uuid.UUID | None) -> ApiToken:
    stored = db.session.get(ApiToken, token_id, with_for_update={"of": ApiToken})
    if stored is None or owner_id not in (None, stored.user_id):
        raise NotFound(NOT_FOUND())
    db.session.delete(stored)
    return stored


def remove_all(user: User) -> list[str]:
    """Returns their names."""
    return sorted(db.session.scalars(delete(ApiToken).filter_by(user_id=user.id).returning(ApiToken.name)))


def user_of(token: str) -> User | None:
    stored = db.session.scalar(select(ApiToken).filter_by(token_hash=token_hash(token)))
    if stored is None or (stored.expires_at and stored.expires_at < now()):
        return None
    if not stored.last_used_at or now() - stored.last_used_at > ACTIVITY_STEP:
        db.session.execute(update(ApiToken).filter_by(id=stored.id).values(last_used_at=now()))
    return stored.user


def listing(owner_id: uuid.UUID | None = None) -> Listing:
    """One user's tokens, or everyone's."""
    shown = (column for column in ApiToken.__table__.c if column.name != "token_hash")
    view = select(*shown, User.username).join_from(ApiToken, User)
    return Listing(
        view.where(ApiToken.user_id == owner_id) if owner_id else view,
        ApiToken.id,
        searched=[ApiToken.name, User.username],
        sorts={
            "name": [func.lower(ApiToken.name)],
            "username": [func.lower(User.username)],
            "createdAt": [ApiToken.created_at],
            "lastUsedAt": [ApiToken.last_used_at],
            "expiresAt": [ApiToken.expires_at],
        },
    )
