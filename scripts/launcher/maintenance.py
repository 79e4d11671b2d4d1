"""For one-off commands that work on the database, whether or not Netledger is running."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from core.config import config
from core.errors import Refusal
from db.app import create_app, first_line
from scripts.launcher.environment import home_environment, load_config
from scripts.launcher.errors import LaunchError


@contextmanager
def home_database() -> Iterator[None]:
    given = load_config()
    if not given.database_url and not (given.home / "postgres").exists():
        raise LaunchError(f"There is no database in {given.home}. Set NETLEDGER_HOME or DATABASE_URL.")
    with home_environment(given) as variables:
        os.environ.update(variables)
        config.cache_clear()
        try:
            with create_app().app_context():
                yield
        except Refusal as refusal:
            raise LaunchError(refusal.message.text()) from None
        except DBAPIError as error:
            raise LaunchError(f"The database could not be changed: {first_line(error)}") from None
