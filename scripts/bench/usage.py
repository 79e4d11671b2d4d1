"""The memory and CPU time of a stack's processes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

import psutil

from core.config import MEGABYTE
from scripts.launcher.process import Process

T = TypeVar("T")


def largest_megabytes(processes: Iterable[Process]) -> float:
    return max(_each(processes, lambda member: member.memory_info().rss)) / MEGABYTE


def with_peak_megabytes(processes: Iterable[Process], action: Callable[[], T]) -> tuple[T, float]:
    """The action's result, and the most that any one process held meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        running, peak = pool.submit(action), 0.0
        while wait([running], 0.1).not_done:
            peak = max(peak, largest_megabytes(processes))
        return running.result(), max(peak, largest_megabytes(processes))


def cpu_seconds(processes: Iterable[Process]) -> float:
    return sum(_each(processes, lambda member: sum(member.cpu_times()[:4])))


def _each(processes: Iterable[Process], measure: Callable[[psutil.Process], float]) -> Iterator[float]:
    for process in processes:
        for pid in process.pids:
            with suppress(psutil.NoSuchProcess):
                yield measure(psutil.Process(pid))
