"""Which rows a region keeps within its quotas, and their keys. Neither depends on the order in which rows arrive."""

import hashlib
from functools import lru_cache
from ipaddress import ip_address
from itertools import groupby
from typing import NamedTuple

from core.addresses import as_address
from core.hosts.rows import RawRow, instance_name
from core.hosts.series import FAILED, PROCESS_GAUGE

BUCKET = "raw_data"
_KEY_BYTES = 64

# Rank, address, the PID's length, PID, JSON, searched text.
_Candidate = tuple[int, bytes, int, str, bytes, bytes]


class KeptRows(NamedTuple):
    """Columns, in the order in which the rows are shown."""

    keys: list[str]
    payloads: list[str]
    searched: list[str]
    byte_size: int


class Retention:
    """Keeps the first rows of this order: failures, hosts, processes; then by address and PID.

    It never holds more than twice its quotas.
    """

    def __init__(self, region_name: str, row_quota: int, byte_quota: int) -> None:
        self._region_name = region_name
        self._row_quota = row_quota
        self._byte_quota = byte_quota
        self._rows: list[_Candidate] = []
        self._bytes = 0
        self._first_dropped: _Candidate | None = None

    def offer(self, row: RawRow, payload: bytes) -> None:
        rank = 2 * (row.status != FAILED) + (row.metric == PROCESS_GAUGE)
        order = (rank, _address_order(row.ip_addr), len(row.pid), row.pid, payload)
        if self._first_dropped and order > self._first_dropped:
            return
        name = instance_name(row.ip_addr, self._region_name)
        searched = f"{name}\n{row.pid}\n{row.process_name or row.hostname}".casefold().encode()
        self._rows.append((*order, searched))
        self._bytes += len(payload) + len(searched) + _KEY_BYTES
        if len(self._rows) > 2 * self._row_quota or self._bytes > 2 * self._byte_quota:
            self._trim()

    def kept(self, *scope: object) -> KeptRows:
        """`scope` is the run, the region and the execution. Equal rows are told apart by counting them."""
        self._trim()
        prefix = "|".join(map(str, (*scope, BUCKET))).encode()
        keys = [
            hashlib.sha256(b"%b|%b|%d" % (prefix, payload, occurrence)).hexdigest()
            for payload, equals in groupby([row[4] for row in self._rows])
            for occurrence, _ in enumerate(equals)
        ]
        return KeptRows(keys, [r[4].decode() for r in self._rows], [r[5].decode() for r in self._rows], self._bytes)

    def _trim(self) -> None:
        self._rows.sort()
        self._bytes = 0
        for count, row in enumerate(self._rows):
            size = len(row[4]) + len(row[5]) + _KEY_BYTES
            if count == self._row_quota or self._bytes + size > self._byte_quota:
                self._first_dropped = row
                del self._rows[count:]
                return
            self._bytes += size


@lru_cache(maxsize=1 << 14)
def _address_order(target: str) -> bytes:
    return ip_address(target).packed.rjust(17, b"\0") if as_address(target) else b"\1"
