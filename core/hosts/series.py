"""The series that collectors publish, and which of them belong to a host's newest round."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from core.addresses import as_address

HOST_GAUGE = "host_info_gauge"
PROCESS_GAUGE = "host_proc_usage_info_gauge"
STATUS_GAUGE = "collection_status_gauge"

SUCCESS = "success"
FAILED = "failed"

# The samples of one scrape have the same time. Those of one push may lie this far apart, and share a result id.
LONGEST_ROUND_SECONDS = 120
_SAME_SCRAPE_SECONDS = 0.5


class Labels(msgspec.Struct, gc=False):
    """The only labels that are ever read. Nothing here is redacted yet, so none of it may be stored or logged."""

    metric: str = msgspec.field(default="", name="__name__")
    ip_addr: str = ""
    host: str = ""
    collection_target: str = ""
    self_device: str = ""
    collection_result_id: str = ""
    own_status: str = msgspec.field(default="", name="_status")
    own_error: str = msgspec.field(default="", name="_error")
    collect_status: str = ""
    cmdb_collect_error: str = ""
    collect_error: str = ""
    status: str = ""
    error_type: str = ""
    hostname: str = ""
    os_type: str = ""
    os_name: str = ""
    os_version: str = ""
    os_bits: str = ""
    cpu_architecture: str = ""
    cpu_model: str = ""
    cpu_cores: str = ""
    memory_gb: str = ""
    disk_gb: str = ""
    mac_address: str = ""
    pid: str = ""
    name: str = ""
    arg: str = ""
    exe: str = ""
    cwd: str = ""
    ports: str = ""

    def target(self) -> str:
        """The host's address or, if no label holds one, whatever names the host."""
        names = (self.ip_addr, self.host, self.collection_target, self.self_device)
        for name in names:
            if name and (address := as_address(name)):
                return address
        return next(filter(None, names), "")

    def outcome(self) -> tuple[str, str]:
        """The status and the error, from any of the three shapes of failure."""
        error = self.own_error or self.cmdb_collect_error or self.collect_error
        if self.metric == STATUS_GAUGE:
            return FAILED, error or self.error_type
        status = (self.own_status or self.collect_status).lower()
        return FAILED if error or status == "error" else status, error


class Round(NamedTuple):
    """One report of one host. The greater is the newer."""

    time: float
    result_id: str

    def includes(self, time: float, result_id: str) -> bool:
        """Whether a series with this last sample is part of the round."""
        if result_id and self.result_id:
            return result_id == self.result_id
        return time > self.time - _SAME_SCRAPE_SECONDS


def spans_around(times: Iterable[float], most: int = 6) -> list[tuple[float, float]]:
    """A few separate periods, newest first, that hold all the samples of the rounds at these times.

    A process has a sample from every scrape, so asking for the whole window would fetch each hundreds of times.
    """
    ordered = sorted(set(times))
    gaps = sorted(range(1, len(ordered)), key=lambda at: ordered[at - 1] - ordered[at])[: most - 1]
    cuts = sorted(at for at in gaps if ordered[at] - ordered[at - 1] > 2 * LONGEST_ROUND_SECONDS)
    return [
        (ordered[first] - LONGEST_ROUND_SECONDS, ordered[end - 1] + LONGEST_ROUND_SECONDS)
        for first, end in zip([0, *cuts], [*cuts, len(ordered)], strict=True)
        if ordered
    ][::-1]
