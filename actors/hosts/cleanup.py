"""Only the newest complete batch keeps its rows."""

import logging
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError

from actors.duties import duty
from db.app import first_line, transaction
from db.hosts import cleanup

logger = logging.getLogger(__name__)

SNAPSHOTS_AT_ONCE = 50
RUNS_KEPT_FOR = timedelta(days=30)


class Cleaned(NamedTuple):
    """Snapshots. `pending` are those left for the next pass."""

    cleaned: int
    failed: int
    pending: int


def clean_up() -> Cleaned:
    """One bounded pass, with a transaction for each snapshot. Any number may run at once."""
    with transaction():
        cleanup.mark_replaced()
        cleanup.drop_old_runs(RUNS_KEPT_FOR, most=20)
        waiting = cleanup.waiting(SNAPSHOTS_AT_ONCE)
    if not waiting:
        return Cleaned(0, 0, 0)
    cleaned = failed = 0
    for snapshot_id in waiting:
        try:
            with transaction():
                dropped = cleanup.drop_rows(snapshot_id)
            cleaned += dropped
        except SQLAlchemyError as error:
            logger.warning("The rows of snapshot %d could not be removed: %s", snapshot_id, first_line(error))
            failed += 1
            with transaction():
                cleanup.mark_failed(snapshot_id)
    with transaction():
        result = Cleaned(cleaned, failed, cleanup.backlog()["pending"])
    logger.info("Host snapshot clean-up: cleaned=%d failed=%d pending=%d", *result)
    return result


@duty(every_seconds=10)
def retry_clean_up() -> None:
    clean_up()
