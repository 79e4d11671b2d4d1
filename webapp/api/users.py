import uuid
from typing import Any

from flask import g
from marshmallow import fields, post_dump, validate

from actors import users as actions
from core.accounts import LONGEST_PASSWORD
from db import roles, users
from db.models.accounts import User
from db.paging import Page, PageRequest
from webapp import access
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.roles import RoleSchema
from webapp.api.schemas import PageQuery, Schema, Text, Time, page_of

blueprint = Blueprint("users", "The people who may sign in")


class UserSchema(Schema):
    id = fields.UUID(dump_only=True)
    username = Text()
    password = Text(LONGEST_PASSWORD, load_only=True)
    email = Text()
    display_name = Text()
    role_keys = fields.List(Text(), validate=validate.Length(max=100))
    disabled = fields.Boolean()
    role = fields.String(dump_only=True, metadata={"description": "The first of its roles"})
    roles = fields.List(fields.Nested(RoleSchema), dump_only=True)
    direct_roles = fields.List(fields.Nested(RoleSchema), dump_only=True)
    permissions = fields.List(fields.String(), dump_only=True)
    source = fields.String(dump_only=True, dump_default="local")
    last_login_at = Time(dump_only=True)
    created_at = Time(data_key="created_at", dump_only=True)
    updated_at = Time(data_key="updated_at", dump_only=True)

    @post_dump
    def _add_roles(self, user: dict[str, Any], **_options: Any) -> dict[str, Any]:
        if "roles" not in g:
            g.roles = {key: RoleSchema().dump(role) for key, role in roles.by_key().items()}
        held = [g.roles[key] for key in user["roleKeys"] if key in g.roles]
        permissions = sorted({permission for role in held for permission in role["permissions"]})
        return user | {"role": user["roleKeys"][0], "roles": held, "directRoles": held, "permissions": permissions}


class DisabledSchema(Schema):
    disabled = fields.Boolean(required=True)


@blueprint.get("/settings/users")
@requires("settings.users.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(UserSchema))
def list_users(paging: PageRequest) -> Page:
    """List users"""
    return users.listing().page(paging)


@blueprint.post("/settings/users")
@requires("settings.users.manage")
@blueprint.arguments(UserSchema)
@blueprint.response(201, UserSchema)
def create_user(given: dict[str, Any]) -> User:
    """Add a user, who is a viewer unless roles are given"""
    return users.get(actions.create(given, caller()))


@blueprint.put("/settings/users/<uid:user_id>")
@requires("settings.users.manage")
@blueprint.arguments(UserSchema)
@blueprint.response(200, UserSchema)
def update_user(given: dict[str, Any], user_id: uuid.UUID) -> User:
    """Change a user. Omitted fields keep their values. A new password ends its logins and API tokens"""
    actions.update(user_id, given, caller(), access.token())
    return users.get(user_id)


@blueprint.post("/settings/users/<uid:user_id>/disabled")
@requires("settings.users.manage")
@blueprint.arguments(DisabledSchema)
@blueprint.response(200, UserSchema)
def set_disabled(given: dict[str, Any], user_id: uuid.UUID) -> User:
    """Disable a user, or enable it again"""
    actions.update(user_id, given, caller(), access.token(), "disabled")
    return users.get(user_id)


@blueprint.delete("/settings/users/<uid:user_id>")
@requires("settings.users.manage")
@blueprint.response(204)
def delete_user(user_id: uuid.UUID) -> None:
    """Delete a disabled user"""
    actions.delete(user_id, caller())
