from marshmallow import fields

from core.settings import Settings
from db import settings
from webapp.access import ANYONE, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema

blueprint = Blueprint("settings", "Branding and settings")


class BrandingSchema(Schema):
    site_name = fields.String()
    login_name = fields.String()
    app_name = fields.String()
    app_subtitle = fields.String()
    icon_data = fields.String()


@blueprint.get("/public/base")
@requires(ANYONE)
@blueprint.doc(security=[])
@blueprint.response(200, BrandingSchema)
def branding() -> Settings:
    """The names and the icon that a sign-in page shows"""
    return settings.load()
