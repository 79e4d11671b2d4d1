"""The schema. Importing this package declares every table."""

from db.models import accounts, audit, events, notifications, schedules, servers, settings, snapshots, tasks
from db.models.base import Base

__all__ = [
    "Base",
    "accounts",
    "audit",
    "events",
    "notifications",
    "schedules",
    "servers",
    "settings",
    "snapshots",
    "tasks",
]
