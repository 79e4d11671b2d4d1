"""Moves the schema between revisions."""

import flask_migrate
from alembic import command
from alembic.config import Config
from flask import Flask

from db import app as bare
from db import installation
from db.app import db


def create_app() -> Flask:
    """For the `flask db` commands."""
    app = bare.create_app()
    flask_migrate.Migrate(app, db, str(installation.MIGRATIONS))
    return app


def upgrade(revision: str = "head") -> None:
    """In the current transaction, so that a migration that fails leaves nothing behind."""
    installation.known_revision()
    command.upgrade(_alembic(), revision)


def _alembic() -> Config:
    alembic = Config(attributes={"connection": db.session.connection()})
    alembic.set_main_option("script_location", str(installation.MIGRATIONS).replace("%", "%%"))
    return alembic
