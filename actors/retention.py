"""Forgetting old tasks, audit entries, notifications and history."""

from datetime import timedelta

from actors.duties import duty
from actors.engine.leases import stopping
from core.config import config
from core.times import now
from db import retention
from db.ledger.retention import trim_history


@duty(every_seconds=600)
def delete_old_logs() -> None:
    if (days := config().log_retention_days) > 0:
        retention.delete_logs(now() - timedelta(days), stopping.is_set)


@duty(every_seconds=3600)
def delete_old_history() -> None:
    if days := config().history_retention_days:
        trim_history(now() - timedelta(days), stopping.is_set)
