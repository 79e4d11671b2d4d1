from typing import Any

from flask import request
from marshmallow import fields

from actors import accounts as actions
from db import accounts
from db.app import transaction
from db.models.accounts import User
from webapp import access
from webapp.access import ANY_USER, ANYONE, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, Schema, Text, Time

blueprint = Blueprint("auth", "Signing in and out")


class UserSchema(Schema):
    id = fields.UUID()
    username = fields.String()
    email = fields.String()
    display_name = fields.String()
    role = fields.Function(lambda user: user.role_keys[0], metadata={"type": "string"})
    source = fields.Constant("local")
    disabled = fields.Boolean()
    permissions = fields.Function(lambda user: sorted(user.permissions), metadata={"type": "array"})
    last_login_at = Time()
    created_at = Time(data_key="created_at")
    updated_at = Time(data_key="updated_at")


class CredentialsSchema(Schema):
    username = Text(load_default="")
    password = Text(1024, load_default="")
    provider = Text(load_default="local")


class LoginSchema(Schema):
    token = fields.String(required=True)
    provider = fields.Constant("local")
    expires_at = Time(data_key="expires_at")
    last_seen_at = Time(data_key="last_seen_at")
    user = fields.Nested(UserSchema)


@blueprint.post("/auth/login")
@requires(ANYONE)
@blueprint.doc(security=[])
@blueprint.arguments(CredentialsSchema, as_kwargs=True)
@blueprint.response(200, LoginSchema)
def login(username: str, password: str, provider: str) -> dict[str, Any]:
    """Sign in, for a bearer token"""
    token, opened = actions.sign_in(username, password, request.remote_addr or "", provider)
    return {"token": token, "expires_at": opened.expires_at, "last_seen_at": opened.last_seen_at, "user": opened.user}


@blueprint.post("/auth/logout")
@requires(ANYONE)
@blueprint.response(200, OkSchema)
def logout() -> dict[str, str]:
    """End the login that the token stands for"""
    with transaction():
        accounts.close_login(access.token())
    return OK


@blueprint.get("/auth/me")
@requires(ANY_USER)
@blueprint.response(200, UserSchema)
def me() -> User:
    """The signed-in user"""
    return access.current_user()
