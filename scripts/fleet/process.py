"""A fleet in a process of its own, so that serving it takes no time from the process that measures."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Self, TypeVar

from scripts.fleet.fleet import Fleet
from scripts.fleet.shapes import Shape, build

T = TypeVar("T")


class AgentAddress(NamedTuple):
    name: str
    role: str
    url: str
    key: str


class FleetProcess:
    """Ready to serve, with its replies encoded, once it is made and after each `churn`. It ends with its parent."""

    def __init__(self, shape: str | Shape, scale: float = 1, seed: int = 0) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, os.getpid(), seed), daemon=True)
        self._process.start()
        far_end.close()
        self.pid = self._process.pid
        try:
            self.agents = self.run(_build, shape, scale)
        except BaseException:
            self.stop()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Call `function(fleet, *arguments)` in the child, which must be able to import it."""
        self._pipe.send((function, arguments))
        result: T | Exception = self._pipe.recv()
        if isinstance(result, Exception):
            raise result
        return result

    def churn(self, fraction: float) -> int:
        return self.run(_churn, fraction)

    def truth(self) -> dict[str, Mapping[str, Any]]:
        return self.run(Fleet.truth)

    def listed(self) -> dict[str, Mapping[str, Any]]:
        return self.run(Fleet.listed)

    def call_counts(self) -> dict[str, int]:
        return self.run(_call_counts)

    def forget_calls(self) -> None:
        self.run(Fleet.forget_calls)


def _serve(pipe: Connection, parent: int, seed: int) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that decides what stops when.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with Fleet(seed=seed) as fleet, suppress(EOFError, ConnectionError):
        # The pipe alone would stay open for as long as any fork of the parent lives.
        while os.getppid() == parent:
            if pipe.poll(0.5):
                function, arguments = pipe.recv()
                try:
                    result = function(fleet, *arguments)
                except Exception as error:
                    result = error
                pipe.send(result)


def _build(fleet: Fleet, shape: str | Shape, scale: float) -> list[AgentAddress]:
    build(fleet, shape, scale)
    _prepare(fleet)
    return [AgentAddress(agent.name, agent.role, agent.url, agent.key) for agent in fleet.agents.values()]


def _churn(fleet: Fleet, fraction: float) -> int:
    changed = fleet.churn(fraction)
    _prepare(fleet)
    return changed


def _prepare(fleet: Fleet) -> None:
    fleet.prepare()
    gc.freeze()  # or a collection would walk every row in the middle of a timed refresh


def _call_counts(fleet: Fleet) -> dict[str, int]:
    return {name: len(agent.calls) for name, agent in fleet.agents.items()}
