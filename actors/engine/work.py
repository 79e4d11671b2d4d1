"""What a kind of background work tells the engine."""

import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from core.messages import Message
from db.models.tasks import Job, Task, Unit

T = TypeVar("T")


@dataclass(frozen=True)
class Assignment:
    """The job that some units belong to. `options` are its task's."""

    job_id: int
    task_id: uuid.UUID
    resource: uuid.UUID
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Attempt:
    """One try at a unit, counted from 1. `began_at` is by the database's clock, and never later than the truth.

    `seconds_left` is what remains of the job's time limit, if it has one. `by_lane` is false where the engine ends
    the unit itself. `unwanted` is set when the worker stops or the task is cancelled: work that is safe to repeat may
    then raise `Abandoned`.
    """

    unit_id: int
    step: str
    subject: str
    params: Mapping[str, Any]
    number: int
    began_at: datetime
    seconds_left: float | None = None
    by_lane: bool = True
    unwanted: threading.Event | None = None


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """How a unit ended: with a value, or with a failure."""

    attempt: Attempt
    value: T | None = None
    failure: Message | None = None


class Work(ABC, Generic[T]):
    """Subclass it, and make one instance in a module that the workers import."""

    most_attempts = 4

    def __init__(self, name: str) -> None:
        self.name = name
        WORKS[name] = self

    @abstractmethod
    def open(self, job: Assignment) -> AbstractContextManager[Callable[[Attempt], T]]:
        """Give the function that performs this job's units in one lane.

        It runs outside any transaction and may hold none while it calls out. `SourceFailure` fails the unit.
        """

    def lock_parent(self, job: Assignment) -> None:
        """Take any lock that a lane's commit must have before it locks its units."""

    @abstractmethod
    def settle(self, job: Assignment, outcomes: Sequence[Outcome[T]]) -> None:
        """Store outcomes, in the transaction that passed the fence. Every unit comes here exactly once.

        So do those that the engine ends itself, because time or attempts ran out.
        """

    @abstractmethod
    def verdict(self, job: Job, failed: Sequence[Unit]) -> Message | None:
        """Why a job with these failed units failed."""

    @abstractmethod
    def announce(self, task: Task, changed: Job | None) -> None:
        """Called in the transaction that changed the status of this job or, given None, of the task."""


WORKS: dict[str, Work[Any]] = {}
