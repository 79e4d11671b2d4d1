"""Runs one role on this machine, against a PostgreSQL and a Redis that other machines share."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from core.config import Config
from core.logs import log_as_json
from db import installation
from scripts.launcher.children import Site
from scripts.launcher.environment import load_config, shared_variables
from scripts.launcher.foreground import run_in_foreground
from scripts.launcher.logs import PassedOn, logger
from scripts.launcher.maintenance import database_of
from scripts.launcher.process import Process, stop_all
from scripts.launcher.supervisor import Supervisor

Role = Callable[[Site, Config], list[Process]]


def run_apart(role: Role) -> None:
    """Refuse at once what no restart would mend. Then keep the role's processes running until told to stop."""

    def serve(config: Config) -> None:
        variables = shared_variables(config)
        with database_of(variables):
            installation.check()
        if sys.stderr.isatty():
            logger.addHandler(logging.StreamHandler())
        else:
            log_as_json()
        processes = role(Site(Path(sys.prefix), dict(os.environ), PassedOn), config)
        with ExitStack() as cleanup:
            cleanup.callback(stop_all, processes)
            for process in processes:
                process.spawn()
            cleanup.enter_context(Supervisor(processes))
            threading.Event().wait()

    run_in_foreground(serve, load_config())
