"""What gunicorn serves, with its gevent worker."""

import logging
from typing import Any

import psycopg2.extensions
from gevent.socket import wait_read, wait_write

from core.discovery import modules_of
from webapp.app import create_app


def wait_cooperatively(connection: Any) -> None:
    """Let other requests run while one waits for PostgreSQL. psycopg2's own callback fails past descriptor 1023."""
    while (state := connection.poll()) != psycopg2.extensions.POLL_OK:
        wait = wait_read if state == psycopg2.extensions.POLL_READ else wait_write
        wait(connection.fileno())


logging.basicConfig(format="[%(asctime)s] [%(name)s] [%(levelname)s] %(message)s")
psycopg2.extensions.set_wait_callback(wait_cooperatively)
# A stored message can be worded only once the module that declares its phrase is loaded.
modules_of("actors")
app = create_app()
