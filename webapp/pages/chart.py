"""The geometry of a scope's usage chart, in a box of 100 by 100 whose top is 0."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from db.capacity import Sample
from db.usage import NEARLY_FULL


class Step(NamedTuple):
    """`limit` is the height at which the scope was nearly full."""

    sample: Sample
    left: float
    right: float
    top: float
    limit: float


class Chart(NamedTuple):
    steps: list[Step]
    most: int
    until: datetime


def usage_chart(samples: Sequence[Sample], read_at: datetime | None) -> Chart | None:
    """Each sample holds until the next, and the last until the last read. A single read fills the width."""
    if not samples:
        return None
    since, until = samples[0].at, max(samples[-1].at, read_at or samples[-1].at)
    most = max(1, *(sample.size for sample in samples))
    edges = [0, *(round(100 * ((sample.at - since) / (until - since)), 2) for sample in samples[1:]), 100]

    def height(addresses: float) -> float:
        return round(100 - 100 * addresses / most, 2)

    steps = [
        Step(sample, left, right, height(sample.used), height(NEARLY_FULL * sample.size))
        for sample, left, right in zip(samples, edges, edges[1:], strict=False)
    ]
    return Chart(steps, most, until)
