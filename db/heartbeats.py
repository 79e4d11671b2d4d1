"""Which processes are alive."""

import os
import socket
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from core.config import config
from db.app import sql

WEB = "web"
WORKER = "worker"
SCHEDULER = "scheduler"


@dataclass(frozen=True)
class Member:
    role: str
    queues: list[str] = field(default_factory=list)
    threads: int = 0
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    host: str = field(default_factory=socket.gethostname)
    pid: int = field(default_factory=os.getpid)
    version: str = field(default_factory=lambda: version("netledger"))


def beat_seconds() -> float:
    return config().lease_seconds / 2


def silence_seconds() -> float:
    """After this long without a beat, a process counts as dead."""
    return 4 * beat_seconds()


def beat(member: Member) -> None:
    sql(
        """SET LOCAL synchronous_commit = off;
        INSERT INTO heartbeats (id, role, host, pid, version, queues, threads, started_at, seen_at)
        VALUES (%(id)s, %(role)s, %(host)s, %(pid)s, %(version)s, %(queues)s, %(threads)s, now(), now())
        ON CONFLICT (id) DO UPDATE SET seen_at = now()""",
        **asdict(member),
    )


def leave(member: Member) -> None:
    """Also forgets those that crashed long ago."""
    sql("DELETE FROM heartbeats WHERE id = %(id)s OR seen_at < now() - interval '1 day'", id=member.id)


def alive() -> Sequence[Any]:
    return sql(
        """SELECT * FROM heartbeats WHERE seen_at > now() - make_interval(secs => %(silence)s)
        ORDER BY role DESC, queues, host, pid""",
        silence=silence_seconds(),
    ).all()
