import uuid
from typing import Any

from marshmallow import fields, validate

from actors import accounts as actions
from db import tokens
from db.paging import Page, PageRequest
from webapp import access
from webapp.access import ANY_USER, caller, current_user, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Text, Time, page_of

blueprint = Blueprint("tokens", "Named API tokens, for scripts")


class TokenRequestSchema(Schema):
    name = Text(60, load_default="")
    expires_in_days = fields.Integer(
        strict=True, load_default=None, validate=validate.Range(1, 3650), metadata={"description": "Null for never"}
    )


class TokenSchema(Schema):
    id = fields.UUID()
    name = fields.String()
    username = fields.String()
    created_at = Time()
    expires_at = Time()
    last_used_at = Time()


class NewTokenSchema(TokenSchema):
    token = fields.String(required=True, metadata={"description": "Shown this once"})


@blueprint.get("/auth/tokens")
@requires(ANY_USER)
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(TokenSchema))
def list_own_tokens(paging: PageRequest) -> Page:
    """List your API tokens"""
    return tokens.listing(current_user().id).page(paging)


@blueprint.post("/auth/tokens")
@requires(ANY_USER)
@blueprint.arguments(TokenRequestSchema, as_kwargs=True)
@blueprint.response(201, NewTokenSchema)
def create_token(name: str, expires_in_days: int | None) -> dict[str, Any]:
    """Make an API token, which may do what you may"""
    token, stored = actions.create_token(caller(), access.token(), name, expires_in_days)
    return {**vars(stored), "username": current_user().username, "token": token}


@blueprint.delete("/auth/tokens/<uid:token_id>")
@requires(ANY_USER)
@blueprint.response(200, OkSchema)
def revoke_own_token(token_id: uuid.UUID) -> dict[str, str]:
    """Revoke one of your API tokens"""
    actions.revoke_token(token_id, caller())
    return OK


@blueprint.get("/settings/tokens")
@requires("settings.users.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(TokenSchema))
def list_tokens(paging: PageRequest) -> Page:
    """List everyone's API tokens"""
    return tokens.listing().page(paging)


@blueprint.delete("/settings/tokens/<uid:token_id>")
@requires("settings.users.manage")
@blueprint.response(200, OkSchema)
def revoke_token(token_id: uuid.UUID) -> dict[str, str]:
    """Revoke anyone's API token"""
    actions.revoke_token(token_id, caller(), of_anyone=True)
    return OK
