"""Opening a connection within the deadline, and never to a forbidden address."""

import socket

from actors.sources.deadline import seconds_left
from core.errors import SourceFailure
from core.messages import Phrase
from core.servers import FORBIDDEN_ADDRESS, is_forbidden_address

UNREACHABLE = Phrase("unreachable", "Cannot connect: {error}. Check that the server runs, and its URL and firewall.")
CUT_OFF = Phrase("cut_off", "The connection broke before the reply was complete. Check the server's log.")
TOO_LARGE = Phrase("reply_too_large", "The reply is larger than {megabytes} MB, the limit NETLEDGER_MAX_REPLY_MB sets.")

CONNECT_SECONDS = 20


class Unreachable(SourceFailure):
    """No connection was made, so nothing was sent."""


def open_connection(host: str, port: int) -> socket.socket:
    try:
        *others, last = (str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        # A name can resolve to an address that would be refused in a URL.
        if forbidden := next(filter(is_forbidden_address, (*others, last)), None):
            raise Unreachable(FORBIDDEN_ADDRESS(address=forbidden))
        for address in others:
            try:
                return socket.create_connection((address, port), min(seconds_left() / 2, CONNECT_SECONDS))
            except OSError:
                continue
        return socket.create_connection((last, port), min(seconds_left(), CONNECT_SECONDS))
    except OSError as error:
        raise Unreachable(UNREACHABLE(error=error.strerror or str(error))) from None
