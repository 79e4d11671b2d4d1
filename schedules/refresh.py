"""The scheduled DNS and DHCP refreshes."""

import logging
from datetime import datetime

from actors.refresh.start import refresh_fleet, sync_server
from core import refresh
from core.config import config
from core.errors import Conflict, NotFound
from db import schedules, servers
from db.app import transaction
from schedules.due import claim_if_due, on_every_tick

logger = logging.getLogger(__name__)


@on_every_tick
def start_due_refreshes(now: datetime, since: datetime) -> None:
    for task_type, interval in ((refresh.ALL_DNS, config().dns_interval), (refresh.ALL_DHCP, config().dhcp_interval)):
        # One transaction: if the task cannot be added, the boundary stays due for the next tick.
        with transaction():
            if claim_if_due(task_type, interval, now, since):
                try:
                    refresh_fleet(task_type, None)
                except Conflict:
                    logger.warning("The scheduled %s was skipped: the last one is still running", task_type)


@on_every_tick
def start_due_syncs(now: datetime, since: datetime) -> None:
    with transaction():
        scheduled = servers.on_own_schedule()
    for server_id, _, interval in scheduled:
        try:
            with transaction():
                if claim_if_due(schedules.of_server(server_id), interval, now, since):
                    sync_server(server_id, None)
        except (Conflict, NotFound):
            # It is syncing, or has just been deleted. The boundary stays due.
            logger.info("The scheduled sync of %s was put off", server_id)
