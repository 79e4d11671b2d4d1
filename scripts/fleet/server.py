"""HTTP/1.1 on loopback, with a thread for each connection.

`http.server` would spend more time on a request's headers than the fleet spends on all the rest, and the benchmark
shares its cores with the fleet.
"""

import select
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from scripts.fleet.wire import Reply

POLL_SECONDS = 0.01


class Dropped(ConnectionError):
    """The connection ends here, with no reply or no more of it."""


@dataclass
class Exchange:
    """One request, and the connection to answer it on. Header names are in lower case."""

    method: str
    path: str
    headers: dict[str, str]
    body: bytes
    connection: socket.socket
    closing: threading.Event

    def send(self, reply: Reply) -> None:
        chunks = [reply.head(), *reply.chunks]
        sent = self.connection.sendmsg(chunks)
        if sent < sum(map(len, chunks)):
            self.connection.sendall(b"".join(chunks)[sent:])

    def hung_up(self) -> bool:
        """Clients send nothing while they wait for a reply, so any event on the socket is its end."""
        poll = select.poll()
        poll.register(self.connection, select.POLLIN)
        return bool(poll.poll(0))

    def sleep(self, seconds: float) -> None:
        if self.closing.wait(seconds):
            raise Dropped

    def wait_for(self, event: threading.Event, *, ends_on_hangup: bool) -> None:
        while not event.wait(POLL_SECONDS):
            if self.closing.is_set() or (ends_on_hangup and self.hung_up()):
                raise Dropped

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        raise Dropped


class Server:
    def __init__(self, port: int, handle: Callable[[Exchange], None]) -> None:
        self._handle = handle
        self._listener = socket.create_server(("127.0.0.1", port), backlog=4096)
        self.port: int = self._listener.getsockname()[1]
        self._closing = threading.Event()
        self._threads: dict[socket.socket, threading.Thread] = {}
        self._acceptor = threading.Thread(target=self._accept, name="fleet", daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        # Closing a listener does not wake a thread that waits in accept(); a connection does.
        socket.create_connection(("127.0.0.1", self.port)).close()
        self._acceptor.join()
        self._listener.close()
        threads = self._threads.copy()
        for connection in threads:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        for thread in threads.values():
            thread.join()

    def _accept(self) -> None:
        while not self._closing.is_set():
            connection, _ = self._listener.accept()
            thread = threading.Thread(target=self._serve, args=[connection], name="fleet-connection", daemon=True)
            self._threads[connection] = thread
            thread.start()

    def _serve(self, connection: socket.socket) -> None:
        try:
            with connection, connection.makefile("rb") as stream, suppress(OSError):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while True:
                    exchange = self._read(connection, stream)
                    self._handle(exchange)
                    if exchange.headers.get("connection") == "close" or "transfer-encoding" in exchange.headers:
                        break
        finally:
            del self._threads[connection]

    def _read(self, connection: socket.socket, stream: BinaryIO) -> Exchange:
        # The first byte tells a request from the end of the stream, and from a TLS handshake that has no line end.
        if not (first := stream.read(1)).isalpha():
            raise Dropped
        try:
            method, path, _ = (first + stream.readline()).decode("latin-1").split()
            headers = {}
            while line := stream.readline().decode("latin-1").strip():
                name, value = line.split(":", 1)
                headers[name.lower()] = value.strip()
            length = int(headers.get("content-length", 0))
        except ValueError as error:
            raise Dropped from error
        if len(body := stream.read(length)) < length:
            raise Dropped
        return Exchange(method, path, headers, body, connection, self._closing)
