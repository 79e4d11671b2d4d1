"""What the benchmark can measure. Each module has `SECTIONS`, by the name that selects them."""

from collections.abc import Callable, Iterator

from core.discovery import modules_of
from scripts.bench.rig import Figure, Rig

SECTIONS: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    name: measure for module in modules_of(__name__) for name, measure in module.SECTIONS.items()
}
