"""DNS over TCP. With a key, nothing that the key has not signed is believed."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import dns.flags
import dns.message
import dns.name
import dns.rcode
import dns.tsig

from actors.sources.axfr.wire import MALFORMED, Reply
from actors.sources.deadline import TimedOut, receive, seconds_left
from actors.sources.pace import wait_for_turn
from actors.sources.tcp import CUT_OFF, open_connection
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.servers import DNS_PORT, Endpoint
from core.tsig import parse_key

NOT_DNS = Phrase("not_dns", "The reply is not a well-formed DNS answer. Check the host and port.")
KEY_UNKNOWN = Phrase(
    "tsig_key_unknown", "The server has no TSIG key with this name and algorithm. Enter the key as the server has it."
)
WRONG_SECRET = Phrase("tsig_wrong_secret", "The TSIG key's secret is not the one that the server has. Enter it again.")
CLOCK_SKEW = Phrase(
    "tsig_clock_skew",
    "The server's clock and Netledger's are {seconds} s apart, which is too much for TSIG. Set both by NTP.",
)
NOT_SIGNED = Phrase(
    "tsig_not_signed", "The reply is not signed with the TSIG key, so it was not believed. Check what answers there."
)

# RFC 8945 lets a transfer sign only every hundredth message.
MOST_UNSIGNED = 99


class Exchange:
    """One request, and the messages that answer it."""

    def __init__(self, connection: socket.socket, request: dns.message.Message, cut: Message) -> None:
        self._connection = connection
        self._request = request
        self._cut = cut
        self._digest: Any = None
        self._unsigned = 0

    def receive(self) -> Reply:
        wire = self._read(int.from_bytes(self._read(2)))
        try:
            reply = Reply(wire)
            if reply.id != self._request.id or not reply.flags & dns.flags.QR:
                raise SourceFailure(NOT_DNS())
            if self._request.had_tsig:
                self._verify(reply)
        except MALFORMED:
            raise SourceFailure(NOT_DNS()) from None
        return reply

    def finish(self) -> None:
        """Only a signature on the last message vouches for those before it."""
        if self._unsigned:
            raise SourceFailure(NOT_SIGNED())

    def _verify(self, reply: Reply) -> None:
        if reply.signature is None:
            self._unsigned += 1
            if self._digest is None or self._unsigned > MOST_UNSIGNED:
                raise SourceFailure(NOT_SIGNED())
            self._digest.update(reply.wire)
            return
        signature: Any = reply.rdata(reply.signature)
        owner, _ = dns.name.from_wire(reply.wire, reply.signature.start)
        key, mac, now = self._request.keyring, self._request.mac, int(time.time())
        try:
            self._digest = dns.tsig.validate(  # type: ignore[no-untyped-call]
                reply.wire, key, owner, signature, now, mac, reply.signature.start, self._digest, multi=True
            )
        except dns.tsig.PeerBadKey:
            raise SourceFailure(KEY_UNKNOWN()) from None
        except dns.tsig.PeerBadSignature:
            raise SourceFailure(WRONG_SECRET()) from None
        except (dns.tsig.PeerBadTime, dns.tsig.BadTime):
            # A server that objects repeats the request's time, and adds its own.
            times = (int.from_bytes(signature.other[:6]) or now, signature.time_signed)
            raise SourceFailure(CLOCK_SKEW(seconds=max(times) - min(times))) from None
        except MALFORMED:
            raise SourceFailure(NOT_SIGNED()) from None
        self._unsigned = 0

    def _read(self, count: int) -> bytes:
        data = bytearray(count)
        unfilled = memoryview(data)
        with _explained(self._cut):
            while unfilled:
                if not (received := receive(self._connection, unfilled)):
                    raise ConnectionError
                unfilled = unfilled[received:]
        return bytes(data)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._url = urlsplit(endpoint.url)
        self.key = parse_key(endpoint.key) if endpoint.key else None

    @contextmanager
    def exchange(self, request: dns.message.Message, cut: Phrase = CUT_OFF) -> Iterator[Exchange]:
        """`cut` is what to say if the connection ends early."""
        wait_for_turn(self._endpoint)
        if self.key:
            algorithm = dns.tsig.HMAC_MD5 if self.key.algorithm == "hmac-md5" else self.key.algorithm
            request.use_tsig(dns.tsig.Key(self.key.name, self.key.secret, algorithm))
        wire = request.to_wire(prepend_length=True)
        with open_connection(self._url.hostname or "", self._url.port or DNS_PORT) as connection:
            with _explained(CUT_OFF()):
                connection.settimeout(seconds_left())
                connection.sendall(wire)
            yield Exchange(connection, request, cut())

    def ask(self, request: dns.message.Message) -> Reply:
        with self.exchange(request) as exchange:
            return exchange.receive()


def rcode_of(reply: Reply) -> dns.rcode.Rcode:
    return dns.rcode.from_flags(reply.flags, 0)


@contextmanager
def _explained(cut: Message) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise TimedOut from None
    except OSError:
        raise SourceFailure(cut) from None
