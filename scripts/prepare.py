"""Makes a database ready: migrates it, notes its secret key, and adds the first user.

As a program it prints that user's password, if it made one up. Its argument is the folder for a backup, if any.
"""

import secrets
import sys
from pathlib import Path

from psycopg2.errors import DuplicateTable
from sqlalchemy.exc import DBAPIError

from core.config import InvalidConfig, config
from db import accounts, backup, installation, migrate
from db.app import create_app, first_line, sql, transaction
from scripts.launcher.errors import LaunchError


def prepare(backups: Path | None, *, accept_new_key: bool = False) -> str | None:
    with transaction():
        stored = installation.known_revision()
    if backups and stored not in (None, installation.revisions()[-1]):
        _back_up(backups / f"before-migrating-from-{stored}.zip")
    try:
        with transaction():
            migrate.upgrade()
            installation.record(replace_key=accept_new_key)
            installation.check_key()
            return _add_first_user()
    except DBAPIError as error:
        hint = " Netledger needs a database of its own." if isinstance(error.orig, DuplicateTable) else ""
        raise LaunchError(f"The database could not be prepared: {first_line(error)}.{hint}") from None


def _back_up(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        backup.write(path)
    except OSError as error:
        raise LaunchError(f"Nothing was migrated, since {path} could not be written: {error.strerror}.") from None
    print(f"The database is backed up in {path}, and will now be migrated.", file=sys.stderr)


def _add_first_user() -> str | None:
    sql("LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE")
    if accounts.has_users():
        return None
    password = config().admin_password or secrets.token_urlsafe(12)
    accounts.add_user("admin", password, ["admin"])
    return None if config().admin_password else password


if __name__ == "__main__":
    try:
        with create_app().app_context():
            if made_up := prepare(Path(sys.argv[1]) if sys.argv[1:] else None):
                print(made_up)
    except (InvalidConfig, installation.Mismatch, LaunchError) as error:
        sys.exit(str(error))
    except DBAPIError as error:
        sys.exit(f"The database could not be prepared: {first_line(error)}")
