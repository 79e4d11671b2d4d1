"""Forgetting old tasks, audit entries and notifications."""

from datetime import timedelta

from actors.duties import duty
from actors.engine.leases import stopping
from core.config import config
from core.times import now
from db import retention


@duty(every_seconds=600)
def delete_old_logs() -> None:
    if (days := config().log_retention_days) > 0:
        retention.delete_logs(now() - timedelta(days), stopping.is_set)
