import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from db import installation, migrate
from db.app import db, transaction
from db.models import Base


def test_the_migrations_give_the_schema_of_the_models(database):
    with db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_schema_from_a_later_release_is_refused(database):
    current = database.value("SELECT version_num FROM alembic_version")
    database.rows("UPDATE alembic_version SET version_num = '9999'")
    try:
        with pytest.raises(installation.Mismatch, match="9999"), transaction():
            migrate.upgrade()
    finally:
        database.rows("UPDATE alembic_version SET version_num = %(current)s", current=current)


def test_the_names_of_the_migrations_give_their_order():
    chain = ScriptDirectory(str(installation.MIGRATIONS)).walk_revisions()
    assert installation.revisions() == [script.revision for script in chain][::-1]
