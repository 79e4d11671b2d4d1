"""One signed call to a webhook's receiver."""

import time
from contextlib import closing

from actors.sources.deadline import within
from actors.sources.http import Client
from core.errors import SourceFailure
from core.messages import Phrase
from core.webhooks import signed_headers

REFUSED = Phrase("webhook_refused", "The receiver answered with HTTP {status}.")

CALL_SECONDS = 10


def post(url: str, secret: str, delivery_id: str, body: bytes, *, verify_tls: bool) -> None:
    """Raises `SourceFailure` unless the answer is a 2xx. Its body is never read."""
    headers = signed_headers(secret, delivery_id, int(time.time()), body)
    with (
        within(CALL_SECONDS),
        closing(Client(url, headers, verify_tls=verify_tls)) as client,
        client.call("POST", "", body) as reply,
    ):
        if not 200 <= reply.status < 300:
            raise SourceFailure(REFUSED(status=reply.status))
