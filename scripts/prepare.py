"""Makes a database ready: migrates it, and adds the first user. Prints that user's password if it made one up."""

import secrets
import sys

from sqlalchemy.exc import DBAPIError

from core.config import InvalidConfig, config
from db import accounts, migrate
from db.app import first_line, sql, transaction


def prepare() -> str | None:
    with migrate.create_app().app_context():
        migrate.upgrade()
        with transaction():
            sql("LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE")
            if accounts.has_users():
                return None
            password = config().admin_password or secrets.token_urlsafe(12)
            accounts.add_user("admin", password, ["admin"])
    return None if config().admin_password else password


if __name__ == "__main__":
    try:
        if made_up := prepare():
            print(made_up)
    except (InvalidConfig, migrate.SchemaTooNew) as error:
        sys.exit(str(error))
    except DBAPIError as error:
        sys.exit(f"The database could not be prepared: {first_line(error)}")
