from contextlib import suppress

import psutil


def alive(processes):
    """Those of a list of `psutil.Process` that have not ended."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found
