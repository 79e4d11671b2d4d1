from dataclasses import asdict

from core.secrets import token_hash
from core.settings import Settings
from db import accounts
from db.app import sql, to_json, transaction
from db.models import Base
from db.runtime.client import PREFIX, client


class Database:
    def rows(self, statement, **params):
        with transaction():
            result = sql(statement, **params)
            return result.all() if result.returns_rows else []

    def value(self, statement, **params):
        return self.rows(statement, **params)[0][0]

    def count(self, table):
        return self.value(f"SELECT count(*) FROM {table}")

    def configure(self, **settings):
        """Without the API's ranges, so that a test need not wait a minute for a timeout."""
        assert settings.keys() <= asdict(Settings()).keys()
        for name, value in settings.items():
            self.rows(
                "INSERT INTO settings VALUES (%(name)s, %(v)s) ON CONFLICT (name) DO UPDATE SET value = %(v)s",
                name=name,
                v=to_json(value),
            )

    def add_user(self, username, password, *role_keys):
        with transaction():
            accounts.add_user(username, password, list(role_keys))

    def empty(self, keeping_token):
        # Work goes first, so that nothing left over from the last test writes behind the sweep.
        self.rows("DELETE FROM lanes")
        self.rows("DELETE FROM tasks")
        kept = {
            "installation": "true",
            "heartbeats": "true",
            "users": "username = 'admin'",
            "logins": f"token_hash = '{token_hash(keeping_token)}'",
        }
        tables = reversed(Base.metadata.sorted_tables)
        self.rows("; ".join(f"DELETE FROM {t.name} WHERE NOT ({kept.get(t.name, 'false')})" for t in tables))
        if keys := client().keys(f"{PREFIX}*"):
            client().delete(*keys)
