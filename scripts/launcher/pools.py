"""How many workers each queue gets by default."""

from typing import NamedTuple


class Pool(NamedTuple):
    queue: str
    processes: int
    threads: int


BULK = Pool("bulk", 2, 6)
QUICK = Pool("quick", 1, 8)
