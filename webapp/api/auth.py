from typing import Any

from flask import request
from marshmallow import fields

from actors import accounts as actions
from core.accounts import LONGEST_PASSWORD
from db.models.accounts import User
from webapp import access
from webapp.access import ANY_USER, ANYONE, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, Schema, Text, Time
from webapp.api.users import UserSchema

blueprint = Blueprint("auth", "Signing in and out")


class CredentialsSchema(Schema):
    username = Text(load_default="")
    password = Text(LONGEST_PASSWORD, load_default="")
    provider = Text(load_default="local")


class LoginSchema(Schema):
    token = fields.String(required=True)
    provider = fields.Constant("local")
    expires_at = Time(data_key="expires_at")
    last_seen_at = Time(data_key="last_seen_at")
    user = fields.Nested(UserSchema)


class PasswordChangeSchema(Schema):
    old_password = Text(LONGEST_PASSWORD, data_key="old_password", load_default="")
    new_password = Text(LONGEST_PASSWORD, data_key="new_password", load_default="")
    confirm_password = Text(LONGEST_PASSWORD, data_key="confirm_password", load_default="")


class ProviderListSchema(Schema):
    items = fields.List(fields.Dict(), required=True)
    total = fields.Integer(required=True)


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
    actions.sign_out(access.token(), request.remote_addr)
    return OK


@blueprint.get("/auth/me")
@requires(ANY_USER)
@blueprint.response(200, UserSchema)
def me() -> User:
    """The signed-in user"""
    return access.current_user()


@blueprint.post("/auth/change-password")
@requires(ANY_USER)
@blueprint.arguments(PasswordChangeSchema, as_kwargs=True)
@blueprint.response(200, OkSchema)
def change_password(**passwords: str) -> dict[str, str]:
    """Change your password, which ends your other logins"""
    actions.change_password(access.caller(), access.token(), **passwords)
    return OK


@blueprint.get("/auth/providers")
@requires(ANYONE)
@blueprint.doc(security=[])
@blueprint.response(200, ProviderListSchema)
def list_providers() -> dict[str, Any]:
    """Outside sign-in providers, for clients that ask. There are none: all accounts are local"""
    return {"items": [], "total": 0}
