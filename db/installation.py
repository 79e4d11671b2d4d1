"""Whether this process fits the database: the same schema, and the same secret key."""

import logging
import re
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from core.errors import Unavailable
from core.messages import Phrase
from core.secrets import key_fingerprint
from db.app import first_line, is_outage, sql, transaction
from db.models import Base

logger = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).with_name("migrations")

NO_SCHEMA = Phrase("wrong_schema.none", "The database has no Netledger schema yet. Run `netledger migrate`.")
OLD_SCHEMA = Phrase(
    "wrong_schema.old", "The database's schema ({stored}) is older than this Netledger. Run `netledger migrate`."
)
NEW_SCHEMA = Phrase(
    "wrong_schema.new", "The database's schema ({stored}) is newer than this Netledger. Install a later release."
)
OTHER_KEY = Phrase(
    "wrong_secret_key.database",
    "This secret key is not the one that encrypts the database's credentials. Set NETLEDGER_SECRET_KEY to that key. "
    "If it is lost, run `netledger migrate --accept-new-key` and enter the credentials again.",
)


class Mismatch(Unavailable):
    """Running on would misread the database, or store credentials that no other process can decrypt."""

    def __str__(self) -> str:
        return self.message.text()


def revisions() -> list[str]:
    """Oldest first, from the files' names: importing Alembic would slow every start."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").iterdir() if re.match(r"\d{4}_", file.name))


def stored_revision() -> str | None:
    has_table = sql("SELECT to_regclass('alembic_version')").scalar()
    return sql("SELECT version_num FROM alembic_version").scalar() if has_table else None


def known_revision() -> str | None:
    """Raises `Mismatch` if a later release has migrated this database."""
    if (stored := stored_revision()) and stored not in revisions():
        raise Mismatch(NEW_SCHEMA(stored=stored))
    return stored


def stored_fingerprint() -> str | None:
    return sql("SELECT key_fingerprint FROM installation").scalar()


def check() -> None:
    check_schema()
    check_key()


def check_schema() -> None:
    if (stored := known_revision()) != revisions()[-1]:
        raise Mismatch(OLD_SCHEMA(stored=stored) if stored else NO_SCHEMA())


def check_if_reachable() -> bool:
    """False, with a warning, while the database is down."""
    try:
        with transaction():
            check()
    except DBAPIError as error:
        if not is_outage(error):
            raise
        logger.warning("PostgreSQL cannot be reached: %s", first_line(error))
        return False
    return True


def check_key() -> None:
    if stored_fingerprint() not in (None, key_fingerprint()):
        raise Mismatch(OTHER_KEY())


def tables() -> list[str]:
    """Of this release, and of the one that last migrated. Someone may keep others beside them."""
    return sorted({*Base.metadata.tables, *sql("SELECT unnest(tables) FROM installation").scalars()})


def record(*, replace_key: bool) -> None:
    """After a migration. A key that is noted already stays, unless it is to be replaced."""
    sql(
        """INSERT INTO installation AS old (only_row, key_fingerprint, tables) VALUES (true, %(key)s, %(tables)s)
        ON CONFLICT (only_row) DO UPDATE SET tables = excluded.tables,
            key_fingerprint = CASE WHEN %(replace)s THEN excluded.key_fingerprint ELSE old.key_fingerprint END""",
        key=key_fingerprint(),
        tables=list(Base.metadata.tables),
        replace=replace_key,
    )
