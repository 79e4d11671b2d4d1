"""Opening a connection within the deadline, and never to a forbidden address."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import ip_address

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
        *others, last = _addresses(host)
        # A name can resolve to an address that would be refused in a URL.
        if forbidden := next(filter(is_forbidden_address, (*others, last)), None):
            raise Unreachable(FORBIDDEN_ADDRESS(address=forbidden))
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, port), min(seconds_left() / 2, CONNECT_SECONDS))
        return socket.create_connection((last, port), min(seconds_left(), CONNECT_SECONDS))
    except OSError as error:
        raise Unreachable(UNREACHABLE(error=error.strerror or str(error) or "timed out")) from None


def _addresses(host: str) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host))]
    # The system's resolver takes no timeout, so it is left behind in a thread if it is slow.
    resolver = ThreadPoolExecutor(1)
    lookup = resolver.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    resolver.shutdown(wait=False)
    return [str(found[4][0]) for found in lookup.result(min(seconds_left(), CONNECT_SECONDS))]
