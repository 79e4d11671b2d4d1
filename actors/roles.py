"""Adding, changing and deleting custom roles."""

import uuid
from collections.abc import Mapping
from typing import Any

from core import accounts as rules
from core.errors import Conflict
from core.messages import Phrase
from db import audit, roles, users
from db.app import transaction
from db.audit import Caller
from db.models.accounts import Role

IN_USE = Phrase("role_in_use", "The role is still held by {users}. Take it from them first.")


def create(fields: Mapping[str, Any], caller: Caller) -> Role:
    role = Role(key="", name="", description="", permissions=[])
    with transaction():
        _assign(role, fields)
        _note(caller, "create", role, {}, _audited(role))
    return role


def update(role_id: uuid.UUID, fields: Mapping[str, Any], caller: Caller) -> Role:
    """Fields that are left out keep their values. Its users keep it under a new key."""
    with transaction():
        users.lock_all()
        role = roles.get(role_id)
        old = _audited(role)
        _assign(role, fields)
        if role.key != old["key"]:
            roles.move_holders(old["key"], role.key)
        _note(caller, "update", role, old, _audited(role))
    return role


def delete(role_id: uuid.UUID, caller: Caller) -> None:
    with transaction():
        users.lock_all()
        role = roles.get(role_id)
        if holders := roles.holders(role.key):
            raise Conflict(IN_USE(users=", ".join(holders)))
        roles.remove(role)
        _note(caller, "delete", role, _audited(role), {})


def _assign(role: Role, fields: Mapping[str, Any]) -> None:
    role.key = rules.clean_role_key(fields.get("key", role.key))
    role.name = rules.clean_name(fields.get("name", role.name), rules.BAD_ROLE_NAME)
    role.description = fields.get("description", role.description).strip()
    role.permissions = rules.clean_permissions(fields.get("permissions", role.permissions))
    roles.save(role)


def _audited(role: Role) -> dict[str, Any]:
    return {"key": role.key, "name": role.name, "description": role.description, "permissions": role.permissions}


def _note(caller: Caller, action: str, role: Role, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    audit.record(caller, "System", f"settings.role.{action}", role.key, roleId=role.id, **audit.changes(old, new))
