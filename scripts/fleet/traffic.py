"""How many calls are under way, for each agent and for the fleet."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class Traffic:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.in_flight: Counter[str] = Counter()
        self.peak_in_flight: Counter[str] = Counter()
        self.peak_busy = 0

    @contextmanager
    def counting(self, agent: str) -> Iterator[None]:
        with self._lock:
            self.in_flight[agent] += 1
            self.peak_in_flight[agent] = max(self.peak_in_flight[agent], self.in_flight[agent])
            self.peak_busy = max(self.peak_busy, len(self.in_flight))
        try:
            yield
        finally:
            with self._lock:
                self.in_flight[agent] -= 1
                if not self.in_flight[agent]:
                    del self.in_flight[agent]

    def forget_peaks(self) -> None:
        with self._lock:
            self.peak_in_flight = self.in_flight.copy()
            self.peak_busy = len(self.in_flight)
