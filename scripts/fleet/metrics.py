"""A simulated region: a Prometheus-compatible server, and the collector that pushes to it."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import parse_qs

import msgspec

from core.config import MEGABYTE
from scripts.fleet.faults import Failure, Fault, Gate
from scripts.fleet.server import Exchange
from scripts.fleet.wire import JSON, TEXT, Call, Reply

HOST_GAUGE = "host_info_gauge"
PROCESS_GAUGE = "host_proc_usage_info_gauge"

Labels = Mapping[str, str]

_RANGE_QUERY = re.compile(r"\{(.*)\}\[(\d+)s\]", re.S)
_MATCHER = re.compile(r'(\w+)(=~|!~|!=|=)("(?:[^"\\]|\\.)*")')


class _Push(NamedTuple):
    metric: str
    at: float
    series: list[bytes]


def round_of(address: str, hostname: str, processes: Iterable[Labels] = (), **shared: str) -> list[Labels]:
    """One host's series. `shared` labels are on all of them."""
    shared = (
        dict.fromkeys(("host", "ip_addr", "collection_target"), address)
        | {"instance_id": "cmdb_7", "collect_status": "success"}
        | shared
    )
    facts = {
        "hostname": hostname,
        "os_type": "Linux",
        "os_name": "Ubuntu",
        "os_version": "22.04",
        "os_bits": "64-bit",
        "cpu_architecture": "x86_64",
        "cpu_model": "AMD EPYC 7543",
        "cpu_cores": "8",
        "memory_gb": "15.6",
        "disk_gb": "196.7",
    }
    of_process = {"__name__": PROCESS_GAUGE, "model_id": "host_proc_usage", "self_device": address, **shared}
    return [
        {"__name__": HOST_GAUGE, "model_id": "host", **facts, **shared},
        *({**of_process, **process} for process in processes),
    ]


class Region:
    """Answers range selectors, and nothing else. Each pushed series has one sample."""

    def __init__(self, name: str, url: str) -> None:
        self.name = name
        self.url = url
        self.authorization: str | None = None  # the header that it insists on
        self.envelope: dict[str, object] = {}  # added to each answer, such as warnings
        self.error: tuple[int, str] | None = None  # the status and text to answer with instead
        self.ignores_names = False  # it then answers with every metric
        self.queries: list[str] = []
        self._pushes: list[_Push] = []
        self._failures: list[Failure] = []
        self._gates: list[Gate] = []

    def push(self, series: Iterable[Labels], at: float | None = None) -> None:
        # Just before now: a query that follows must find it, and what came before must stay earlier.
        at = round(time.time() - 0.002 if at is None else at, 3)
        by_metric: dict[str, list[bytes]] = {}
        for labels in series:
            encoded = msgspec.json.encode({"metric": labels, "values": [[at, "1"]]})
            by_metric.setdefault(labels["__name__"], []).append(encoded)
        self._pushes = [*self._pushes, *(_Push(metric, at, encoded) for metric, encoded in by_metric.items())]

    def forget(self, before: float = float("inf")) -> None:
        self._pushes = [push for push in self._pushes if push.at >= before]

    def fail(self, fault: Fault, *, times: int | None = None, size: int = 300 * MEGABYTE) -> Failure:
        """As an agent's, with the faults that are about HTTP."""
        failure = Failure(fault=fault, route=None, target=None, times=times, location=self.url, size=size, interval=0.1)
        self._failures.append(failure)
        return failure

    def hold(self, times: int | None = None) -> Gate:
        gate = Gate(moment="before", route=None, target=None, times=times)
        self._gates.append(gate)
        return gate

    def handle(self, exchange: Exchange) -> None:
        call = Call(exchange.method, exchange.path, None, None, None)
        failure = next((failure for failure in self._failures if failure.takes(call)), None)
        for gate in self._gates:
            if gate.takes(call):
                gate.hold(exchange, ends_on_hangup=True)
        reply = (failure and failure.intercept(exchange)) or self._answer(exchange)
        exchange.send(failure.spoil(exchange, reply, legacy=False) if failure else reply)

    def _answer(self, exchange: Exchange) -> Reply:
        if exchange.path != "/api/v1/query":
            return Reply(404, TEXT, [b"404 page not found\n"])
        if self.authorization not in (None, exchange.headers.get("authorization")):
            return Reply(401, TEXT, [b"Unauthorized\n"])
        form = {name: values[0] for name, values in parse_qs(exchange.body.decode()).items()}
        self.queries = [*self.queries[-99:], form.get("query", "")]
        query = _RANGE_QUERY.fullmatch(self.queries[-1])
        if self.error or not query:
            status, text = self.error or (400, "parse error")
            return Reply(status, JSON, [msgspec.json.encode({"status": "error", "errorType": "bad", "error": text})])
        until = float(form.get("time", time.time()))
        matchers = [(label, operator, json.loads(value)) for label, operator, value in _MATCHER.findall(query[1])]
        names, others = ([each for each in matchers if (each[0] == "__name__") == wanted] for wanted in (True, False))
        result = [
            series
            for push in self._pushes
            if until - int(query[2]) < push.at <= until
            and (self.ignores_names or _matches({"__name__": push.metric}, names))
            for series in push.series
            if not others or _matches(msgspec.json.decode(series)["metric"], others)
        ]
        tail = msgspec.json.encode({**self.envelope, "status": "success"})[1:]
        return Reply(200, JSON, [b'{"data":{"resultType":"matrix","result":[', b",".join(result), b"]},", tail])


def _matches(labels: Labels, matchers: Iterable[tuple[str, str, str]]) -> bool:
    return all(
        bool(re.fullmatch(value if "~" in operator else re.escape(value), labels.get(label, ""))) != ("!" in operator)
        for label, operator, value in matchers
    )
