"""`/metrics`, for Prometheus. Every figure comes from PostgreSQL or Redis, so any web server gives the same."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from flask import Blueprint, Response
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector

from actors.status import read_status
from db import notifications, status, webhooks
from db.heartbeats import SCHEDULER, WEB, WORKER
from db.models.servers import ONLINE
from webapp.access import requires

blueprint = Blueprint("metrics", __name__)


@blueprint.get("/metrics")
@requires("servers.read")
def metrics() -> Response:
    return Response(generate_latest(Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from _of_servers()
        yield from _of_processes()
        deliveries = webhooks.count_by_status().items()
        yield _gauge("webhook_deliveries", "Deliveries that are kept", ["status"], deliveries)
        yield _gauge("notifications_unread", "Notifications that nobody has read", [], [[notifications.unread_count()]])
        yield _gauge("database_bytes", "The size of the database", [], [[status.database_bytes()]])


def _of_servers() -> Iterator[GaugeMetricFamily]:
    servers = status.snapshot_ages()
    for name, about, value in (
        ("snapshot_age_seconds", "Since the stalest zone or scope was read", lambda server: server.stalest_seconds),
        ("server_up", "1 if the server is online", lambda server: server.status == ONLINE),
        ("server_paused", "1 if the server is paused", lambda server: server.paused),
        ("targets", "Zones or scopes", lambda server: server.targets),
        ("targets_failed", "Zones or scopes whose last read failed", lambda server: server.failed),
    ):
        yield _gauge(name, about, ["server", "role"], ((each.name, each.role, value(each)) for each in servers))  # type: ignore[no-untyped-call]


def _of_processes() -> Iterator[GaugeMetricFamily]:
    state = read_status()
    roles = [process.role for process in state.processes]
    yield _gauge("processes", "Living processes", ["role"], ((r, roles.count(r)) for r in (WEB, WORKER, SCHEDULER)))
    yield _gauge("redis_up", "1 if Redis answers", [], [[state.queues[0].messages is not None]])
    for figure, about in {
        "workers": "Living workers that serve the queue",
        "messages": "Messages that wait for a thread",
        "oldest_seconds": "How long the first message has waited",
        "waiting_units": "Units that have not begun",
        "running_units": "Units that a worker has claimed",
    }.items():
        yield _gauge(f"queue_{figure}", about, ["queue"], ((q.name, getattr(q, figure)) for q in state.queues))
    for which in ("last", "next"):
        times = ((schedule.name, getattr(schedule, f"{which}_run_at")) for schedule in state.schedules)
        yield _gauge(f"schedule_{which}_run_timestamp_seconds", f"The schedule's {which} run", ["schedule"], times)


def _gauge(name: str, about: str, labels: list[str], samples: Iterable[Iterable[Any]]) -> GaugeMetricFamily:
    """Each sample is its labels' values and then its own. One whose value is None is left out."""
    gauge = GaugeMetricFamily(f"netledger_{name}", about, labels=labels)
    for *values, figure in samples:
        if figure is not None:
            gauge.add_metric(values, figure.timestamp() if isinstance(figure, datetime) else figure)
    return gauge
