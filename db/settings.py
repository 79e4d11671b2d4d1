from dataclasses import asdict

from sqlalchemy import delete

from core.settings import Settings
from db import audit
from db.app import db, sql
from db.audit import Caller
from db.models.settings import Setting


def load() -> Settings:
    return Settings(**{row.name: row.value for row in sql("SELECT name, value FROM settings")})


def save(settings: Settings, caller: Caller) -> None:
    """Only what differs from the defaults is stored."""
    sql("LOCK TABLE settings IN SHARE ROW EXCLUSIVE MODE")
    changes = audit.changes(load().summary(), settings.summary())
    audit.record(caller, "System", "Updated system base config", "base", **changes)
    db.session.execute(delete(Setting))
    chosen = asdict(settings).items() - asdict(Settings()).items()
    db.session.add_all(Setting(name=name, value=value) for name, value in chosen)
