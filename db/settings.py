from core.settings import Settings
from db.app import sql


def load() -> Settings:
    return Settings(**{row.name: row.value for row in sql("SELECT name, value FROM settings")})
