"""Roles. The built-in ones are listed with the custom ones, but are not stored."""

import uuid
from collections.abc import Collection
from typing import Any

from sqlalchemy import RowMapping, Select, any_, false, func, literal, select, true, union_all, update

from core.errors import Conflict, Invalid, NotFound
from core.messages import Phrase
from core.permissions import ADMIN, BUILTIN_ROLES
from core.times import EPOCH
from db.app import db
from db.models.accounts import Role, User
from db.paging import Listing
from db.statements import save_unique

NOT_FOUND = Phrase("role_not_found", "There is no such custom role. The built-in roles cannot be changed.")
UNKNOWN_KEY = Phrase("role_not_found.key", "There is no role {key}.")
EXISTS = Phrase("role_exists", "A role with this key exists already.")

_BUILTIN_TEXTS = {
    "viewer": (Phrase("role.viewer", "Viewer"), Phrase("role.viewer.about", "Sees everything, and changes nothing")),
    "operator": (
        Phrase("role.operator", "Operator"),
        Phrase("role.operator.about", "Changes everything but the settings and the accounts"),
    ),
    ADMIN: (Phrase("role.admin", "Administrator"), Phrase("role.admin.about", "May do everything")),
}


def get(role_id: uuid.UUID) -> Role:
    if role := db.session.get(Role, role_id):
        return role
    raise NotFound(NOT_FOUND())


def save(role: Role) -> None:
    if role.key in BUILTIN_ROLES:
        raise Conflict(EXISTS(), field="key")
    save_unique(role, EXISTS, "key")


def remove(role: Role) -> None:
    db.session.delete(role)


def holders(key: str) -> list[str]:
    holding = select(User.username).where(literal(key) == any_(User.role_keys))
    return list(db.session.scalars(holding.order_by(User.username)))


def move_holders(old_key: str, new_key: str) -> None:
    holding = update(User).where(literal(old_key) == any_(User.role_keys))
    db.session.execute(holding.values(role_keys=func.array_replace(User.role_keys, old_key, new_key)))


def require_known(keys: Collection[str]) -> None:
    if unknown := set(keys) - by_key().keys():
        raise Invalid(UNKNOWN_KEY(key=min(unknown)), field="roleKeys")


def by_key() -> dict[str, RowMapping]:
    return {role["key"]: role for role in db.session.execute(listing().view).mappings()}


def listing(language: str | None = None) -> Listing:
    custom = select(Role.__table__, false().label("builtin"))
    roles = union_all(custom, *(_builtin(key, language) for key in BUILTIN_ROLES)).subquery()
    return Listing(
        select(roles),
        roles.c.id,
        searched=[roles.c.key, roles.c.name, roles.c.description],
        sorts={"builtin": [~roles.c.builtin, roles.c.key], "key": [roles.c.key], "name": [func.lower(roles.c.name)]},
    )


def _builtin(key: str, language: str | None) -> Select[Any]:
    name, description = (phrase().text(language) for phrase in _BUILTIN_TEXTS[key])
    values = {
        "id": uuid.uuid5(uuid.NAMESPACE_OID, key),
        "key": key,
        "name": name,
        "description": description,
        "permissions": sorted(BUILTIN_ROLES[key]),
        "created_at": EPOCH,
        "updated_at": EPOCH,
    }
    return select(*(literal(values[column.name], column.type) for column in Role.__table__.c), true())
