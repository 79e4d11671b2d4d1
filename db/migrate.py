"""Brings the schema up to date. After changing a model: `flask --app db.migrate db migrate -m "Add ..."`."""

from pathlib import Path

import flask_migrate
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask

from db import app as bare
from db.app import db

FOLDER = str(Path(__file__).with_name("migrations"))


class SchemaTooNew(Exception):
    """A later release has migrated this database."""


def create_app() -> Flask:
    app = bare.create_app()
    flask_migrate.Migrate(app, db, FOLDER)
    return app


def upgrade() -> None:
    """Needs the context of this module's app."""
    with db.engine.connect() as connection:
        stored = MigrationContext.configure(connection).get_current_revision()
    if stored and stored not in {script.revision for script in ScriptDirectory(FOLDER).walk_revisions()}:
        raise SchemaTooNew(f"The database's schema ({stored}) is newer than this Netledger. Install a later release.")
    flask_migrate.upgrade(FOLDER)
