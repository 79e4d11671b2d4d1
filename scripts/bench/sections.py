"""What the benchmark can measure, by the name that selects it."""

from collections.abc import Callable, Iterator
from functools import partial

from scripts.bench import paging, refresh
from scripts.bench.rig import Figure, Rig

SECTIONS: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    **{shape: partial(refresh.measure, shape=shape) for shape in refresh.GOALS},
    "slow": refresh.measure_slow,
    "paging": paging.measure,
}
