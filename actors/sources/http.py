"""HTTP calls that always end: each has a total deadline and a size cap, and none follows a redirect."""

import http.client
import io
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict

from actors.sources.deadline import TimedOut, receive, seconds_left
from actors.sources.tcp import CONNECT_SECONDS, CUT_OFF, TOO_LARGE, UNREACHABLE, open_connection
from core.config import MEGABYTE, config
from core.errors import SourceFailure
from core.messages import Phrase

TLS_FAILED = Phrase("tls_failed", "TLS failed: {error}. Check the certificate, and whether the URL should be http.")
REDIRECTED = Phrase("redirected", "The server redirects (HTTP {status}), which is not followed. Enter its final URL.")

CHUNK_BYTES = MEGABYTE

# An admin who turns certificate checks off for a server needs no reminder on each call.
urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)


class Reply(NamedTuple):
    status: int
    content_type: str
    chunks: Iterator[bytes]


class Client:
    """For one thread. It goes straight to the adapter: a session would add redirects, cookies, proxies and netrc."""

    def __init__(
        self, base_url: str, headers: Mapping[str, str], *, verify_tls: bool = True, most_bytes: int | None = None
    ) -> None:
        self._most_bytes = most_bytes
        self._base_url = base_url
        self._headers = {"User-Agent": "Netledger", "Accept": "application/json", **headers}
        self._verify = verify_tls and (ssl.get_default_verify_paths().cafile or True)
        self._adapter = _Adapter()

    @contextmanager
    def call(
        self, method: str, path: str, body: bytes | None = None, content_type: str = "application/json; charset=utf-8"
    ) -> Iterator[Reply]:
        # Filled in by hand: `prepare` would check the URL and the headers again, at a fifth of a small call's cost.
        request = requests.PreparedRequest()
        request.method, request.url, request.body = method, self._base_url + path, body
        framing = {} if body is None else {"Content-Type": content_type, "Content-Length": str(len(body))}
        request.headers = CaseInsensitiveDict(self._headers | framing)
        left = seconds_left()
        try:
            timeout = (min(left, CONNECT_SECONDS), left)
            with self._adapter.send(request, stream=True, timeout=timeout, verify=self._verify) as response:
                if 300 <= response.status_code < 400:
                    raise SourceFailure(REDIRECTED(status=response.status_code))
                chunks = _capped(response, self._most_bytes or config().max_reply_bytes)
                yield Reply(response.status_code, response.headers.get("Content-Type", ""), chunks)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _explained(error) from None

    def close(self) -> None:
        self._adapter.close()


def _capped(response: requests.Response, room: int) -> Iterator[bytes]:
    too_large = SourceFailure(TOO_LARGE(megabytes=room // MEGABYTE))
    if (response.raw.length_remaining or 0) > room:
        raise too_large
    for chunk in response.raw.stream(CHUNK_BYTES, decode_content=True):
        if (room := room - len(chunk)) < 0:
            raise too_large
        yield chunk


def _explained(error: Exception) -> SourceFailure:
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    root = causes[-1]
    detail = getattr(root, "verify_message", None) or getattr(root, "strerror", None) or str(root)
    if isinstance(root, ssl.SSLError) and isinstance(error, requests.exceptions.SSLError):
        return SourceFailure(TLS_FAILED(error=detail))
    if any(
        isinstance(cause, urllib3.exceptions.ConnectTimeoutError | requests.exceptions.InvalidURL) for cause in causes
    ):
        return SourceFailure(UNREACHABLE(error=detail))
    return TimedOut() if isinstance(root, TimeoutError) else SourceFailure(CUT_OFF())


class _Adapter(HTTPAdapter):
    """For one server: its pool is looked up once, and its cookies are never read."""

    def __init__(self) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}
        self._pool: Any = None

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        self._pool = self._pool or super().get_connection_with_tls_context(*arguments, **options)
        return self._pool

    def build_response(self, req: requests.PreparedRequest, resp: Any) -> requests.Response:
        response = requests.Response()
        response.status_code, response.headers, response.raw = resp.status, resp.headers, resp
        return response


class _TimedReader(io.RawIOBase):
    """Reads within the deadline. `reader` only keeps the socket open, which http.client closes early."""

    def __init__(self, sock: socket.socket, reader: Any) -> None:
        self._sock = sock
        self._reader = reader

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return receive(self._sock, buffer)

    def close(self) -> None:
        self._reader.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp = io.BufferedReader(_TimedReader(sock, self.fp.detach()), 64 * 1024)  # type: ignore[arg-type, unused-ignore]


class _Connection(urllib3.connection.HTTPConnection):
    response_class = _TimedResponse

    def _new_conn(self) -> socket.socket:
        sock = open_connection(self._dns_host, self.port)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return sock


class _TlsConnection(_Connection, urllib3.connection.HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _TlsConnection
