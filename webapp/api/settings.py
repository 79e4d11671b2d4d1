from dataclasses import asdict
from typing import Any

from marshmallow import fields, pre_load

from core.settings import LONGEST_ICON, RANGES, Settings, clean
from db import settings
from db.app import transaction
from webapp.access import ANYONE, caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema, Text

blueprint = Blueprint("settings", "Branding and settings")


class BrandingSchema(Schema):
    site_name = fields.String()
    login_name = fields.String()
    app_name = fields.String()
    app_subtitle = fields.String()
    icon_data = fields.String()


def _field(name: str, default: object) -> fields.Field[Any]:
    if name not in RANGES:
        return Text(2 * LONGEST_ICON, allow_none=True, metadata={"description": f"By default {default}"})
    described = "{} to {}; by default {}".format(*RANGES[name], default)
    return fields.Integer(strict=True, allow_none=True, metadata={"description": described})


class SettingsSchema(Schema.from_dict({name: _field(name, v) for name, v in asdict(Settings()).items()})):  # type: ignore[misc]
    @pre_load
    def _drop_blank_and_unused(self, data: Any, **_options: Any) -> Any:
        """ZoneLease's clients also send its settings for resetting passwords by mail."""
        if type(data) is not dict:
            return data
        return {key: v for key, v in data.items() if v != "" and not key.startswith(("reset", "passwordReset"))}


@blueprint.get("/settings/base")
@requires("settings.base.read")
@blueprint.response(200, SettingsSchema)
def get_settings() -> Settings:
    """The names, limits and timeouts"""
    return settings.load()


@blueprint.put("/settings/base")
@requires("settings.base.manage")
@blueprint.arguments(SettingsSchema)
@blueprint.response(200, SettingsSchema)
def replace_settings(given: dict[str, Any]) -> Settings:
    """Replace all of them. A value that is missing, blank, zero or negative becomes the default"""
    chosen = clean(given)
    with transaction():
        settings.save(chosen, caller())
    return chosen


@blueprint.get("/public/base")
@requires(ANYONE)
@blueprint.doc(security=[])
@blueprint.response(200, BrandingSchema)
def branding() -> Settings:
    """The names and the icon that a sign-in page shows"""
    return settings.load()
