"""The ways in which a call can be made to fail or wait."""

import json
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from core.config import MEGABYTE
from scripts.fleet.server import Dropped, Exchange
from scripts.fleet.wire import HTML, JSON, Call, Reply, success

LIST_START = b'{"success":true,"data":['
LIST_END = b'],"requestId":"0"}'

Moment = Literal["before", "midway", "after"]


class Fault(Enum):
    # The call does not run.
    ERROR = auto()  # status 500
    TOOL_FAILS = auto()  # the Windows tool fails: 500, except where a legacy agent hides it behind a 200
    OFFLINE = auto()  # the connection is reset, as agents share a port that cannot refuse it for one of them
    HANG = auto()  # silence, until the client hangs up or the fault is lifted
    HTML = auto()  # a proxy's sign-in page, with status 200
    BAD_GATEWAY = auto()  # a proxy's error page, with status 502
    REDIRECT = auto()  # 307 to `location`
    # The call runs in part.
    MIDWAY = auto()  # a write of several steps, such as remove-then-add, fails after the first
    # The call runs, and its reply is spoiled.
    ERROR_AFTER = auto()  # status 500
    DRIP_HEADERS = auto()  # a byte every `interval` seconds, from the first
    DRIP_BODY = auto()  # the same, after prompt headers
    CUT_JSON = auto()  # a complete HTTP reply with half of the JSON
    CUT_CONNECTION = auto()  # half of the promised bytes
    OVERSIZED = auto()  # valid JSON padded to `size` bytes, with a Content-Length
    ENDLESS = auto()  # chunks without end
    GZIP_BOMB = auto()  # inflates to `size` bytes
    EMPTY = auto()  # [] for each list
    NULL = auto()  # null for each list
    PARTIAL = auto()  # the first half of each list, and the SOA


@dataclass(kw_only=True)
class Rule:
    """Picks out calls: those of one route and one zone or scope, if given, and only the next `times`."""

    route: str | None
    target: str | None
    times: int | None
    hits: int = 0
    arrived: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def takes(self, call: Call) -> bool:
        if self.released.is_set() or self.hits == self.times:
            return False
        if self.route not in (None, call.route) or self.target not in (None, call.target):
            return False
        self.hits += 1
        return True

    def release(self) -> None:
        """Let waiting calls go on, and leave later ones alone."""
        self.released.set()


@dataclass(kw_only=True)
class Gate(Rule):
    """`arrived` is set once a call waits here, and `abandoned` once a modern agent's call has died of a hang-up."""

    moment: Moment
    abandoned: threading.Event = field(default_factory=threading.Event)

    def hold(self, exchange: Exchange, *, ends_on_hangup: bool) -> None:
        self.arrived.set()
        try:
            exchange.wait_for(self.released, ends_on_hangup=ends_on_hangup)
        except Dropped:
            self.abandoned.set()
            raise


@dataclass(kw_only=True)
class Failure(Rule):
    fault: Fault
    location: str
    size: int
    interval: float

    def intercept(self, exchange: Exchange) -> Reply | None:
        """Stand between the client and the agent. A reply from here means that the agent sees nothing."""
        self.arrived.set()
        match self.fault:
            case Fault.OFFLINE:
                exchange.reset()
            case Fault.HANG:
                exchange.wait_for(self.released, ends_on_hangup=True)
            case Fault.HTML:
                return Reply(200, HTML, [b"<!DOCTYPE html><title>Sign in</title><p>Sign in to use this network."])
            case Fault.BAD_GATEWAY:
                return Reply(502, HTML, [b"<!DOCTYPE html><title>502</title><h1>Bad Gateway</h1>"])
            case Fault.REDIRECT:
                return Reply(307, HTML, [], f"Location: {self.location}\r\n")
        return None

    def spoil(self, exchange: Exchange, reply: Reply, legacy: bool) -> Reply:
        """Return the reply to send, or send it here and drop the connection."""
        body = b"".join(reply.chunks)
        match self.fault:
            case Fault.CUT_JSON:
                return reply._replace(chunks=[body[: len(body) // 2]])
            case Fault.EMPTY | Fault.NULL | Fault.PARTIAL if reply.status == 200:
                data = json.loads(body, strict=False)["data"]
                return success(_change_lists(data, LIST_FAULTS[self.fault]), legacy)
            case Fault.GZIP_BOMB:
                return Reply(200, JSON, [_gzip_bomb(self.size)], "Content-Encoding: gzip\r\n")
            case Fault.CUT_CONNECTION:
                exchange.connection.sendall(reply.head() + body[: len(body) // 2])
            case Fault.DRIP_HEADERS:
                self._drip(exchange, _last(reply).head() + body)
            case Fault.DRIP_BODY:
                exchange.connection.sendall(_last(reply).head())
                self._drip(exchange, body)
            case Fault.OVERSIZED:
                self._pad(exchange, _last(reply), body)
            case Fault.ENDLESS:
                exchange.connection.sendall(reply.head("Transfer-Encoding: chunked") + _chunk(LIST_START))
                padding = _chunk(b" " * MEGABYTE)
                while not self.released.is_set():
                    exchange.connection.sendall(padding)
            case _:
                return reply
        raise Dropped

    def _drip(self, exchange: Exchange, content: bytes) -> None:
        for byte in content:
            exchange.connection.sendall(bytes([byte]))
            if not self.released.is_set():
                exchange.sleep(self.interval)

    def _pad(self, exchange: Exchange, reply: Reply, body: bytes) -> None:
        size = max(self.size, len(body))
        exchange.connection.sendall(reply.head(f"Content-Length: {size}") + body)
        padding = b" " * MEGABYTE
        for left in range(size - len(body), 0, -MEGABYTE):
            exchange.connection.sendall(padding[:left])


LIST_FAULTS: dict[Fault, Callable[[list[Any]], object]] = {
    Fault.EMPTY: lambda rows: [],
    Fault.NULL: lambda rows: None,
    Fault.PARTIAL: lambda rows: [row for n, row in enumerate(rows) if n < len(rows) // 2 or row.get("type") == "SOA"],
}


def _change_lists(data: object, change: Callable[[list[Any]], object]) -> object:
    if isinstance(data, dict):
        return {key: _change_lists(value, change) for key, value in data.items()}
    return change(data) if isinstance(data, list) else data


def _last(reply: Reply) -> Reply:
    return reply._replace(headers="Connection: close\r\n")


def _chunk(content: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(content), content)


def _gzip_bomb(size: int) -> bytes:
    packer = zlib.compressobj(wbits=31)
    padding = b" " * MEGABYTE
    pieces = [LIST_START, *[padding] * -(-size // MEGABYTE), LIST_END]
    return b"".join(map(packer.compress, pieces)) + packer.flush()
