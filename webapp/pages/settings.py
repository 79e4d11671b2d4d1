import uuid

from flask import render_template

from core.messages import Phrase
from core.permissions import PERMISSIONS
from core.settings import RANGES, Settings
from core.spelling import camel_case
from db import roles, settings, tokens, users, webhooks
from db.app import db
from webapp import browser
from webapp.access import ANY_USER, current_user, requires
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import listed

blueprint = Pages("settings")
ENTRY = Entry(90, Phrase("page.settings", "Settings"), "sliders", "settings_pages.general")


@blueprint.get("/settings")
@requires("settings.base.read")
def general() -> str:
    shown = {"settings": settings.load(), "defaults": Settings(), "ranges": RANGES}
    return render_template("settings/general.html", camel_case=camel_case, **shown)


@blueprint.get("/settings/users")
@requires("settings.users.read")
def list_users() -> str:
    names = {role.key: role.name for role in db.session.execute(roles.listing(browser.language()).rows())}
    return render_template("settings/users.html", users=listed(users.listing(), "/api/settings/users"), roles=names)


@blueprint.get("/settings/roles")
@requires("settings.users.read")
def list_roles() -> str:
    found = listed(roles.listing(browser.language()), "/api/settings/roles")
    return render_template("settings/roles.html", roles=found, permissions=PERMISSIONS)


@blueprint.get("/settings/tokens")
@requires("settings.users.read")
def list_tokens() -> str:
    return render_template("settings/tokens.html", tokens=listed(tokens.listing(), "/api/settings/tokens"))


@blueprint.get("/settings/account")
@requires(ANY_USER)
def account() -> str:
    own = listed(tokens.listing(current_user().id), "/api/auth/tokens")
    return render_template("settings/account.html", tokens=own)


@blueprint.get("/settings/webhooks")
@requires("settings.base.read")
def list_webhooks() -> str:
    return render_template("settings/webhooks.html", webhooks=listed(webhooks.listing(), "/api/settings/webhooks"))


@blueprint.get("/settings/webhooks/<uid:webhook_id>")
@requires("settings.base.read")
def list_deliveries(webhook_id: uuid.UUID) -> str:
    found = listed(webhooks.deliveries(webhook_id), f"/api/settings/webhooks/{webhook_id}/deliveries")
    return render_template("settings/deliveries.html", webhook=webhooks.get(webhook_id), deliveries=found)
