"""What the `dramatiq` and `periodiq` commands import."""

import logging
import sys
import time

import dramatiq

from actors.broker import broker, worker_app
from actors.presence import WorkerPresence
from actors.worker import declare_actors
from core.config import InvalidConfig
from core.logs import log_as_json
from db import installation
from schedules.tick import declare_tick

log_as_json()
try:
    dramatiq.set_broker(broker())
    with worker_app().app_context():
        while not installation.check_if_reachable():
            time.sleep(5)
except (InvalidConfig, installation.Mismatch) as error:
    logging.getLogger(__name__).critical("%s", error)
    sys.exit(1)
declare_actors()
broker().add_middleware(WorkerPresence())
declare_tick()
