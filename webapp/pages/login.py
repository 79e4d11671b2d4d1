import re

from flask import redirect, render_template, request
from flask.typing import ResponseReturnValue

from actors import accounts
from core.errors import Refusal
from webapp import browser
from webapp.access import ANYONE, requires
from webapp.api import auth
from webapp.pages.base import Pages
from webapp.pages.lists import arguments

blueprint = Pages("login")


@blueprint.get("/login")
@requires(ANYONE)
def form() -> str:
    return render_template("login.html", problem=None)


@blueprint.post("/login")
@requires(ANYONE)
def sign_in() -> ResponseReturnValue:
    try:
        browser.check_csrf()
        given = arguments(auth.CredentialsSchema, request.form)
        token, _ = accounts.sign_in(given["username"], given["password"], request.remote_addr or "")
    except Refusal as refusal:
        return render_template("login.html", problem=refusal.message), refusal.status
    browser.remember(token)
    wanted = request.args.get("next", "")
    # Only a path of this site: browsers read `//host` and `/\host` as another.
    return redirect(wanted if re.fullmatch(r"/(?!/)[^\\\x00-\x20]*", wanted) else "/", 303)
