from contextlib import nullcontext

from alembic import context
from sqlalchemy import text

from db.app import db
from db.models import Base

given = context.config.attributes.get("connection")
with nullcontext(given) if given else db.engine.begin() as connection:
    # Machines that start together must not migrate together.
    connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('netledger.migrate'))"))
    context.configure(connection=connection, target_metadata=Base.metadata)
    context.run_migrations()
