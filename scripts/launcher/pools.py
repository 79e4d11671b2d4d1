"""How many workers each queue gets by default."""

from typing import NamedTuple


class Pool(NamedTuple):
    queue: str
    processes: int
    threads: int


BULK = Pool("bulk", 2, 6)
# A hung server keeps a thread for each call that it may get, for minutes. Waiting threads hold no connection.
QUICK = Pool("quick", 1, 32)
