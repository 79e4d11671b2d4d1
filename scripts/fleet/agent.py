"""What all agents share: the life of a call, and the handles that tests have on it."""

import json
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, TypeVar

from core.config import MEGABYTE
from scripts.fleet.faults import Failure, Fault, Gate, Moment
from scripts.fleet.routing import Match, Router
from scripts.fleet.server import Dropped, Exchange
from scripts.fleet.traffic import Traffic
from scripts.fleet.wire import HTML, AgentError, BadRequest, Call, Json, Reply, Request, failure, success

T = TypeVar("T")

NO_JSON_READER = "JSON request body parsing needs System.Web.Extensions, which is not installed"


class Agent(ABC):
    """A route named `x` in `routes` is served by the method `_serve_x`, which returns the reply's `data`."""

    role: ClassVar[str]
    legacy: ClassVar[bool]
    routes: ClassVar[dict[str, str]]
    error_code: ClassVar[str] = "AGENT_ERROR"
    workers: ClassVar[int | None] = None
    unescaped: ClassVar[re.Pattern[str] | None] = re.compile("[\u2018-\u201b]")

    def __init__(self, name: str, url: str, key: str, traffic: Traffic) -> None:
        self.name = name
        self.url = url
        self.key = key
        self.latency = 0.0  # seconds for each call
        self.missing: set[str] = set()  # names of routes that answer 404
        self.parses_bodies = True  # False is a legacy host without System.Web.Extensions
        self.localized = False  # a modern DNS agent then garbles non-ASCII text; a legacy DHCP agent reads no dates
        self.crashes_on_hangup = False  # go offline after a reply that nobody waited for, as legacy DNS agents may
        self.calls: list[Call] = []
        self.injections: list[Call] = []  # calls with text that would have broken out of the agent's script
        self.lock = threading.RLock()
        self._traffic = traffic
        self._router = Router(self.routes, self.legacy)
        self._worker: AbstractContextManager[object] = (
            threading.Semaphore(self.workers) if self.workers else nullcontext()
        )
        self._failures: list[Failure] = []
        self._gates: list[Gate] = []
        self._encodings: dict[Hashable, tuple[object, Any]] = {}

    @property
    def in_flight(self) -> int:
        """Calls received and not yet answered, with those that wait for a legacy agent's worker."""
        return self._traffic.in_flight[self.name]

    @property
    def peak_in_flight(self) -> int:
        return self._traffic.peak_in_flight[self.name]

    def fail(
        self,
        fault: Fault,
        *,
        route: str | None = None,
        target: str | None = None,
        times: int | None = None,
        location: str = "",
        size: int = 300 * MEGABYTE,
        interval: float = 0.1,
    ) -> Failure:
        """Spoil calls until the result is released. Of several faults that match a call, the oldest applies."""
        rule = Failure(
            fault=fault, location=location, size=size, interval=interval, **self._selection(route, target, times)
        )
        self._failures.append(rule)
        return rule

    def hold(
        self,
        *,
        route: str | None = None,
        target: str | None = None,
        times: int | None = None,
        moment: Moment = "before",
    ) -> Gate:
        """Keep calls waiting until the result is released.

        They wait "before" they read or write anything, "after" that (so the reply grows stale), or "midway" through
        a write of several steps.
        """
        gate = Gate(moment=moment, **self._selection(route, target, times))
        self._gates.append(gate)
        return gate

    def heal(self) -> None:
        """Lift every fault and open every gate."""
        with self.lock:
            for rule in [*self._failures, *self._gates]:
                rule.release()
            self._failures, self._gates = [], []

    @abstractmethod
    def truth(self) -> Mapping[str, object]: ...

    @abstractmethod
    def listed(self) -> Mapping[str, object]: ...

    @abstractmethod
    def prepare(self) -> None:
        """Encode the replies to reads now, instead of at the first read after a change."""

    @abstractmethod
    def _target_key(self, name: str) -> str: ...

    @abstractmethod
    def _target_of(self, route: str, params: dict[str, str], body: Json) -> str: ...

    def _hide_tool_failure(self, route: str, request: Request) -> object:
        raise AgentError("the Windows tool failed")

    def _selection(self, route: str | None, target: str | None, times: int | None) -> dict[str, Any]:
        if route is not None and route not in self.routes.values():
            raise ValueError(f"{route!r} is none of {sorted(set(self.routes.values()))}")
        return {"route": route, "target": target and self._target_key(target), "times": times}

    def _cached(self, key: Hashable, source: object, build: Callable[[], T]) -> T:
        """State is immutable, so an encoding holds for as long as its source is the same object."""
        entry = self._encodings.get(key)
        if entry is None or entry[0] is not source:
            entry = self._encodings[key] = (source, build())
        encoding: T = entry[1]
        return encoding

    def handle(self, exchange: Exchange) -> None:
        match = self._router.find(exchange.method, exchange.path, self.missing)
        call = self._call(exchange, match)
        with self.lock:
            self.calls.append(call)
            rule = next((rule for rule in self._failures if rule.takes(call)), None)
            gates = [gate for gate in self._gates if gate.takes(call)]
        # The count ends before the reply is sent, or the client's next call could be counted beside this one.
        with self._traffic.counting(self.name), self._worker:
            if self.latency:
                exchange.sleep(self.latency)
            self._pause(exchange, gates, "before")
            reply = (rule and rule.intercept(exchange)) or self._answer(exchange, match, call, rule, gates)
            self._pause(exchange, gates, "after")
            if rule:
                reply = rule.spoil(exchange, reply, self.legacy)
            if self.crashes_on_hangup and exchange.hung_up():
                self.fail(Fault.OFFLINE)
        exchange.send(reply)

    def _call(self, exchange: Exchange, match: Match | Reply) -> Call:
        try:
            body = json.loads(self._decode(exchange))
        except ValueError:
            body = None
        if not isinstance(match, Match):
            return Call(exchange.method, exchange.path, body, None, None)
        target = self._target_of(match.route, match.params, body if isinstance(body, dict) else {})
        return Call(exchange.method, exchange.path, body, match.route, self._target_key(target) or None)

    def _decode(self, exchange: Exchange) -> str:
        return exchange.body.decode(errors="replace")

    def _pause(self, exchange: Exchange, gates: list[Gate], moment: Moment) -> None:
        """A modern agent kills its command when the client hangs up. A legacy agent does not notice."""
        for gate in gates:
            if gate.moment == moment:
                gate.hold(exchange, ends_on_hangup=not self.legacy)
        if not self.legacy and exchange.hung_up():
            raise Dropped

    def _answer(
        self, exchange: Exchange, match: Match | Reply, call: Call, rule: Failure | None, gates: list[Gate]
    ) -> Reply:
        if self.legacy and call.method in ("POST", "PUT") and "content-length" not in exchange.headers:
            return Reply(411, HTML, [b"<h1>Length Required</h1>"])
        if call.route != "health" and self.key and exchange.headers.get("x-api-key") != self.key:
            return failure(401, "UNAUTHORIZED", "the API key is wrong")
        if not isinstance(match, Match):
            return match
        fault = rule.fault if rule else None

        def midway() -> None:
            self.lock.release()
            try:
                self._pause(exchange, gates, "midway")
            finally:
                self.lock.acquire()
            if fault is Fault.MIDWAY:
                raise AgentError("the command failed after its first step")

        try:
            self._check_body(exchange, call)
            request = Request(match.params, call.body or {}, call.target or "", midway)
            with self.lock:
                return success(self._run(match.route, request, fault), self.legacy)
        except (AgentError, ValueError, TypeError) as error:
            if isinstance(error, BadRequest) and not self.legacy:
                return failure(400, "BAD_REQUEST", str(error))
            return failure(500, self.error_code, str(error))

    def _check_body(self, exchange: Exchange, call: Call) -> None:
        if not exchange.body:
            return
        if not self.parses_bodies:
            raise AgentError(NO_JSON_READER)
        if not isinstance(call.body, dict):
            raise BadRequest("the body is not a JSON object")
        if self.unescaped and any(map(self.unescaped.search, _strings(call.body))):
            self.injections.append(call)
            raise AgentError("the script has a syntax error")

    def _run(self, route: str, request: Request, fault: Fault | None) -> object:
        if fault is Fault.TOOL_FAILS:
            return self._hide_tool_failure(route, request)
        if fault is Fault.ERROR:
            raise AgentError("the service is not available")
        data = getattr(self, f"_serve_{route}")(request)
        if fault is Fault.ERROR_AFTER:
            raise AgentError("the command timed out")
        return data


def _strings(body: Json) -> list[str]:
    return [text for value in body.values() for text in (_strings(value) if isinstance(value, dict) else [str(value)])]
