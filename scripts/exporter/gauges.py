"""The two gauges. Their value is always 1, and their labels are the data."""

import threading
from collections.abc import Iterator, Mapping

import psutil
from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

from core.redaction import redact
from scripts.exporter import machine, processes

# In characters, so that the longest stays within the 4,096 bytes past which VictoriaMetrics drops a series.
_LONGEST = {"arg": 1024, "ports": 1024, "exe": 512, "cwd": 512, "collect_error": 500}
_LONGEST_OTHER = 255


class HostCollector(Collector):
    def __init__(self, address: str | None, instance_id: str) -> None:
        self._address, self._instance_id = address, instance_id
        self._reading = threading.Lock()

    def collect(self) -> Iterator[Metric]:
        host = Metric("host_info_gauge", "Facts about this machine", "gauge")
        running = Metric("host_proc_usage_info_gauge", "A process on this machine", "gauge")
        adapter = machine.adapter(self._address)
        shared = dict.fromkeys(("host", "ip_addr", "collection_target"), adapter.address)
        shared |= {"instance_id": self._instance_id, "collect_status": "success"}
        try:
            with self._reading:
                facts = machine.facts() | {"mac_address": adapter.mac}
                listed = processes.running()
        except (OSError, psutil.Error) as error:
            # Reporting no processes instead would say that they had all ended.
            facts, listed = {"collect_status": "failed", "collect_error": str(error) or type(error).__name__}, []
        _add(host, "host", shared | facts)
        for process in listed:
            _add(running, "host_proc_usage", shared | process | {"self_device": adapter.address})
        yield from (host, running)


def _add(gauge: Metric, model: str, labels: Mapping[str, str]) -> None:
    safe = {name: redact(value)[: _LONGEST.get(name, _LONGEST_OTHER)] for name, value in labels.items() if value}
    gauge.add_sample(gauge.name, safe | {"model_id": model, "bk_obj_id": model}, 1)


def serve(host: str, port: int, address: str | None, instance_id: str) -> int:
    """Listen in a thread, and return the port."""
    registry = CollectorRegistry()
    registry.register(HostCollector(address, instance_id))
    server, _thread = start_http_server(port, host, registry)
    return server.server_port
