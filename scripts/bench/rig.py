"""The running Netledger that the benchmark measures, and how its results are told."""

import secrets
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import psycopg2

from db.models import Base
from scripts.bench.exact import differences
from scripts.client import Client, registration
from scripts.fleet import FleetProcess
from scripts.fleet.shapes import Shape
from scripts.launcher.stack import Stack

_KEPT_TABLES = ("users", "logins")


class Figure(NamedTuple):
    """One line of the report. `met` is None where there is no goal."""

    what: str
    result: str
    goal: str = ""
    met: bool | None = None


class WrongResult(Exception):
    """A time means nothing if the result was wrong."""


def under(what: str, value: float, limit: float, unit: str) -> Figure:
    return Figure(what, f"{value:.3g} {unit}", f"under {limit:g} {unit}", value < limit)


def timed(action: Callable[[], object]) -> float:
    """In seconds."""
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def percentile(values: Iterable[float], share: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[share - 1]


class Rig:
    """`rounds` is how often a slow measurement is repeated for its median."""

    def __init__(self, stack: Stack, api: Client, rounds: int) -> None:
        self.stack = stack
        self.api = api
        self.rounds = rounds

    def sql(self, statement: str, *params: object) -> list[Any]:
        with closing(psycopg2.connect(self.stack.variables["DATABASE_URL"])) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement, params or None)
            return cursor.fetchall() if cursor.description else []

    def empty(self) -> None:
        for table in Base.metadata.sorted_tables:
            if table.name not in _KEPT_TABLES:
                # One at a time, so as not to deadlock with recovery.
                self.sql(f"DELETE FROM {table.name}" if table.foreign_keys else f"TRUNCATE {table.name} CASCADE")
        self.sql("CHECKPOINT")

    def register(self, fleet: FleetProcess) -> None:
        for agent in fleet.agents:
            self.api.post("/api/servers", registration(agent))

    @contextmanager
    def synced(self, shape: str | Shape, scale: float = 1) -> Iterator[FleetProcess]:
        """A fleet that has been read once, into an otherwise empty database."""
        with FleetProcess(shape, scale) as fleet:
            self.empty()
            self.register(fleet)
            self.time_task("/api/refresh")
            yield fleet

    def time_task(self, path: str) -> float:
        """Seconds from the request until the task's last event arrives."""
        with Client(self.api.url, self.api.token) as listener:
            lines = listener.send("GET", "/api/events", stream=True).iter_lines(chunk_size=None)
            next(lines)
            began = time.perf_counter()
            task_id = self.api.post(path)["id"].encode()
            events = (msgspec.json.decode(line.removeprefix(b"data: ")) for line in lines if task_id in line)
            last = next(event for event in events if event["status"] in ("success", "failed"))
            seconds = time.perf_counter() - began
        if last["status"] == "failed":
            raise WrongResult(f"The task failed: {last}")
        return seconds

    def wait_for_findings(self) -> None:
        """Until the workers have checked what was last read."""
        deadline = time.monotonic() + 900
        while not self.api.get("/api/findings/summary")["current"]:
            if time.monotonic() > deadline:
                raise WrongResult("The findings did not catch up")
            time.sleep(0.25)

    def check_exact(self, fleet: FleetProcess) -> None:
        if wrong := differences(msgspec.json.decode(self.api.send("GET", "/api/state").content), fleet.listed()):
            raise WrongResult(f"The snapshot differs from the fleet: {wrong}")


@contextmanager
def running_rig(rounds: int, **stack_options: Any) -> Iterator[Rig]:
    """Default settings in a home of its own, except that no schedule interrupts."""
    password = secrets.token_urlsafe()
    env = {
        "NETLEDGER_ADMIN_PASSWORD": password,
        "RUNTIME_DNS_DEEP_SYNC_INTERVAL": "0",
        "RUNTIME_DHCP_DEEP_SYNC_INTERVAL": "0",
    }
    with (
        tempfile.TemporaryDirectory(prefix="netledger-bench-") as home,
        Stack(Path(home), env=env, tcp=True, **stack_options) as stack,
        Client(stack.url, timeout=600) as api,
    ):
        yield Rig(stack, api.sign_in("admin", password), rounds)
