"""Two thousand event streams, while refreshes run."""

import re
import selectors
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from functools import cache
from urllib.parse import urlsplit

from scripts.bench.rig import Figure, Rig, WrongResult, percentile, under

CLIENTS = 2000
REFRESHES = 5
PATIENCE_SECONDS = 30

_EVENT = re.compile(rb'id: (\d+-\d+)\n.*\n.*?"createdAt":"([^"]+)".*\n\n')

# By client: when each piece of its stream came, and the piece.
Received = dict[socket.socket, list[tuple[float, bytes]]]


def measure(rig: Rig) -> Iterator[Figure]:
    address = urlsplit(rig.api.url)
    # HTTP/1.0, so that the stream is not cut into chunks.
    request = f"GET /api/events HTTP/1.0\r\nHost: {address.netloc}\r\nAuthorization: Bearer {rig.api.token}\r\n\r\n"
    with rig.synced("small"), ExitStack() as streams, selectors.DefaultSelector() as selector:
        received: Received = {}
        for _ in range(CLIENTS):
            client = streams.enter_context(socket.create_connection((address.hostname, address.port), PATIENCE_SECONDS))
            client.sendall(request.encode())
            received[client] = [(time.time(), client.recv(1))]
            selector.register(client, selectors.EVENT_READ)

        began = time.time()
        with ThreadPoolExecutor(1) as pool:
            refreshes = pool.submit(lambda: [rig.api.refresh() for _ in range(REFRESHES)])
            _listen(selector, received, until=refreshes.done)
            refreshes.result()

    heard = [{name: delay for name, made, delay in _events(pieces) if made > began} for pieces in received.values()]
    everything = set().union(*heard)
    if losers := sum(events.keys() != everything for events in heard):
        raise WrongResult(f"{losers} clients lost an event")
    delays = [delay for events in heard for delay in events.values()]
    yield Figure(f"{CLIENTS:,} event streams", f"each got all {len(everything)} events")
    yield under(f"{CLIENTS:,} event streams: p99 of delivery", 1000 * percentile(delays, 99), 500, "ms")


def _listen(selector: selectors.BaseSelector, received: Received, until: Callable[[], bool]) -> None:
    """Read until the work has ended and the streams have been silent for two seconds."""
    while (ready := selector.select(2)) or not until():
        now = time.time()
        for key, _ in ready:
            assert isinstance(key.fileobj, socket.socket)
            if not (piece := key.fileobj.recv(1 << 18)):
                raise WrongResult("A stream was closed")
            received[key.fileobj].append((now, piece))


def _events(pieces: list[tuple[float, bytes]]) -> Iterator[tuple[bytes, float, float]]:
    """Each event's id, when it was made, and how long it took to come."""
    rest = b""
    for came, piece in pieces:
        whole, ending, rest = (rest + piece).rpartition(b"\n\n")
        for name, made in _EVENT.findall(whole + ending):
            yield name, _timestamp(made), came - _timestamp(made)


@cache
def _timestamp(text: bytes) -> float:
    return datetime.fromisoformat(text.decode()).timestamp()


SECTIONS = {"events": measure}
