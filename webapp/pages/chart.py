"""The geometry of a scope's usage chart, in a box of 100 by 100 whose top is 0."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from db.capacity import Gap, Sample
from db.usage import NEARLY_FULL


class Step(NamedTuple):
    """`limit` is the height at which the scope was nearly full."""

    sample: Sample
    left: float
    right: float
    top: float
    limit: float


class Chart(NamedTuple):
    """Each of `lines` is unbroken, and between two of them the scope was not read."""

    lines: list[list[Step]]
    most: int
    peak: int
    since: datetime
    until: datetime


def usage_chart(samples: Sequence[Sample], gaps: Sequence[Gap], read_at: datetime | None) -> Chart | None:
    """Each sample holds until the next, a gap or the last read. A single read fills the width."""
    if not samples:
        return None
    times = [sample.at for sample in samples]
    since, until = times[0], max(times[-1], read_at or times[-1])
    most = max(1, *(sample.size for sample in samples))

    def across(moment: datetime, if_single: float) -> float:
        return round(100 * ((moment - since) / (until - since)), 2) if until > since else if_single

    def height(addresses: float) -> float:
        return round(100 - 100 * addresses / most, 2)

    lines = []
    for start, end in zip([since, *(gap.until for gap in gaps)], [*(gap.since for gap in gaps), until], strict=True):
        if (start := max(start, since)) <= (end := min(end, until)):
            held = samples[bisect_right(times, start) - 1 : bisect_right(times, end)]
            edges = [across(start, 0), *(across(sample.at, 0) for sample in held[1:]), across(end, 100)]
            lines.append(
                [
                    Step(sample, left, right, height(sample.used), height(NEARLY_FULL * sample.size))
                    for sample, left, right in zip(held, edges, edges[1:], strict=False)
                ]
            )
    return Chart(lines, most, max(step.sample.used for line in lines for step in line), since, until)
