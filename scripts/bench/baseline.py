"""The plain way to refresh, which is how ZoneLease writes: fetch a target, delete its rows, insert them one by one.

Two processes of four threads, psycopg2 over TCP, and no queue, history or bookkeeping.
"""

import multiprocessing
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from typing import Any, Self

import psycopg2
import requests

from scripts.fleet.process import AgentAddress

PROCESSES = 2
THREADS = 4

SCHEMA = """
DROP TABLE IF EXISTS baseline_records, baseline_leases;
CREATE TABLE baseline_records (
    id bigserial PRIMARY KEY, target text, name text, type text, value text, ttl int, updated_at timestamptz);
CREATE TABLE baseline_leases (
    id bigserial PRIMARY KEY, target text, ip text, mac text, hostname text, state text, expires_at timestamptz);
CREATE INDEX ON baseline_records (target);
CREATE INDEX ON baseline_leases (target)"""

_local = threading.local()


class Baseline:
    """Its processes are started and connected beforehand, as Netledger's workers are."""

    def __init__(self, database_url: str) -> None:
        self._url = database_url
        self._pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn"))
        list(self._pool.map(_warm_up, [database_url] * PROCESSES))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def refresh(self, agents: Sequence[AgentAddress]) -> int:
        """Returns the number of rows written."""
        session = _session()
        targets = [
            (agent, target["id"])
            for agent in agents
            for target in _call(session, agent, "/dns/zones" if _is_dns(agent) else "/dhcp/scopes")
        ]
        shares = [targets[number::PROCESSES] for number in range(PROCESSES)]
        return sum(self._pool.map(_refresh_share, [self._url] * PROCESSES, shares))


def _warm_up(url: str) -> None:
    together = threading.Barrier(THREADS)
    list(_threads().map(lambda _: (_connection(url), together.wait()), range(THREADS)))


def _refresh_share(url: str, targets: list[tuple[AgentAddress, str]]) -> int:
    return sum(_threads().map(lambda target: _refresh_target(url, *target), targets))


def _refresh_target(url: str, agent: AgentAddress, name: str) -> int:
    if _is_dns(agent):
        table, fields = "baseline_records", ("name", "type", "value", "ttl", "updatedAt")
        rows = _call(_session(), agent, "/dns/records/query", {"zone": name})
    else:
        table, fields = "baseline_leases", ("ip", "mac", "hostname", "state", "expiresAt")
        rows = _call(_session(), agent, f"/dhcp/scopes/{name}/details")["leases"]
    target, insert = f"{agent.name}/{name}", f"INSERT INTO {table} VALUES (DEFAULT, %s, %s, %s, %s, %s, %s)"
    with _connection(url) as connection, connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE target = %s", (target,))
        for row in rows:
            cursor.execute(insert, (target, *(row[field] for field in fields)))
    return len(rows)


def _call(session: requests.Session, agent: AgentAddress, path: str, body: Any = None) -> Any:
    reply = session.request("POST" if body else "GET", agent.url + path, json=body, headers={"X-API-Key": agent.key})
    return reply.json()["data"]


def _is_dns(agent: AgentAddress) -> bool:
    return agent.role.upper() == "DNS"


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS)


def _session() -> requests.Session:
    if not hasattr(_local, "session"):
        _local.session = requests.Session()
        _local.session.trust_env = False
    session: requests.Session = _local.session
    return session


def _connection(url: str) -> Any:
    if not hasattr(_local, "connection"):
        _local.connection = psycopg2.connect(url)
    return _local.connection
