"""For one-off commands that work on the database, whether or not Netledger is running."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import psycopg2
from sqlalchemy.exc import DBAPIError

from core.config import Config, config
from core.errors import Refusal
from db.app import create_app, db, first_line
from scripts.launcher.environment import home_environment, load_config
from scripts.launcher.errors import LaunchError


@contextmanager
def home_database(given: Config | None = None, *, create: bool = False) -> Iterator[None]:
    given = given or load_config()
    if not (create or given.database_url or (given.home / "postgres").exists()):
        raise LaunchError(f"There is no database in {given.home}. Set NETLEDGER_HOME or DATABASE_URL.")
    with home_environment(given) as variables, database_of(variables):
        yield


@contextmanager
def database_of(variables: Mapping[str, str]) -> Iterator[None]:
    os.environ.update(variables)
    config.cache_clear()
    with create_app().app_context():
        try:
            yield
        except Refusal as refusal:
            raise LaunchError(refusal.message.text()) from None
        except (DBAPIError, psycopg2.Error) as error:
            raise LaunchError(f"PostgreSQL failed: {first_line(error)}") from None
        finally:
            db.session.close()
            db.engine.dispose()
