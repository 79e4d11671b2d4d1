from dataclasses import asdict
from typing import Any

from core.hosts.config import Config
from db.app import sql, to_json


def load() -> Config:
    """Takes no lock, so that a commit which checks its fence never waits for a save."""
    return Config(**sql("SELECT config FROM host_config").scalar() or {})


def change(**changes: Any) -> Config:
    sql("INSERT INTO host_config VALUES (true, '{}') ON CONFLICT DO NOTHING")
    config = Config(**sql("SELECT config FROM host_config FOR UPDATE").scalar_one()).with_changes(**changes)
    sql("UPDATE host_config SET config = %(config)s", config=to_json(asdict(config)))
    return config
