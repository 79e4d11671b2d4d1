"""What gunicorn serves. Event streams need its gevent worker, or threads."""

import gc
import logging
import sys
from typing import Any

import psycopg2.extensions
from gevent.monkey import is_module_patched
from gevent.socket import wait_read, wait_write

from actors.presence import Presence
from core.config import InvalidConfig
from core.discovery import modules_of
from core.logs import log_as_json
from db import installation
from db.heartbeats import WEB, Member
from webapp.app import create_app

# The exit code that keeps gunicorn from starting the worker again.
BOOT_ERROR = 3


def wait_cooperatively(connection: Any) -> None:
    """Let other requests run while one waits for PostgreSQL. psycopg2's own callback fails past descriptor 1023."""
    while (state := connection.poll()) != psycopg2.extensions.POLL_OK:
        wait = wait_read if state == psycopg2.extensions.POLL_READ else wait_write
        wait(connection.fileno())


def check_once() -> None:
    """If the database is down at the start, requests get their 503, and the check is made when it is back."""
    if "checked" not in app.extensions and installation.check_if_reachable():
        app.extensions["checked"] = True


log_as_json()
if is_module_patched("socket"):
    psycopg2.extensions.set_wait_callback(wait_cooperatively)
# A stored message can be worded only once the module that declares its phrase is loaded.
modules_of("actors")
try:
    app = create_app()
    with app.app_context():
        check_once()
except (InvalidConfig, installation.Mismatch) as error:
    logging.getLogger(__name__).critical("%s", error)
    sys.exit(BOOT_ERROR)
app.before_request_funcs[None].insert(0, check_once)
Presence(Member(WEB)).start()
# Or a full collection would walk every module in the middle of a request.
gc.freeze()
