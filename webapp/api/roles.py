import uuid
from typing import Any

from marshmallow import fields, validate

from actors import roles as actions
from core.permissions import PERMISSIONS, implied_read
from db import roles
from db.models.accounts import Role
from db.paging import Page, PageRequest
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Sentence, Text, Time, page_of

blueprint = Blueprint("roles", "Roles and their permissions")


class RoleSchema(Schema):
    id = fields.UUID(dump_only=True)
    key = Text()
    name = Text(60)
    description = Text()
    permissions = fields.List(Text(), validate=validate.Length(max=100))
    builtin = fields.Boolean(dump_only=True, dump_default=False)
    created_at = Time(data_key="created_at", dump_only=True)
    updated_at = Time(data_key="updated_at", dump_only=True)


class PermissionSchema(Schema):
    key = fields.String()
    name = fields.String(attribute="key", dump_only=True)
    description = Sentence()
    category = fields.String()
    implied_read_permission = fields.String()


class PermissionListSchema(Schema):
    items = fields.List(fields.Nested(PermissionSchema), required=True)
    total = fields.Integer(required=True)


@blueprint.get("/settings/permissions")
@requires("settings.users.read")
@blueprint.response(200, PermissionListSchema)
def list_permissions() -> dict[str, Any]:
    """Every permission that a role can hold"""
    items = [
        {
            "key": key,
            "description": describe(),
            "category": key.partition(".")[0],
            "implied_read_permission": implied_read(key),
        }
        for key, describe in PERMISSIONS.items()
    ]
    return {"items": items, "total": len(items)}


@blueprint.get("/settings/roles")
@requires("settings.users.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(RoleSchema))
def list_roles(paging: PageRequest) -> Page:
    """List the built-in and the custom roles"""
    return roles.listing().page(paging)


@blueprint.post("/settings/roles")
@requires("settings.users.manage")
@blueprint.arguments(RoleSchema)
@blueprint.response(201, RoleSchema)
def create_role(given: dict[str, Any]) -> Role:
    """Add a custom role"""
    return actions.create(given, caller())


@blueprint.put("/settings/roles/<uid:role_id>")
@requires("settings.users.manage")
@blueprint.arguments(RoleSchema)
@blueprint.response(200, RoleSchema)
def update_role(given: dict[str, Any], role_id: uuid.UUID) -> Role:
    """Change a custom role. Omitted fields keep their values"""
    return actions.update(role_id, given, caller())


@blueprint.delete("/settings/roles/<uid:role_id>")
@requires("settings.users.manage")
@blueprint.response(200, OkSchema)
def delete_role(role_id: uuid.UUID) -> dict[str, str]:
    """Delete a custom role that no user holds"""
    actions.delete(role_id, caller())
    return OK
