"""Kea's control channel, which reports errors and "nothing found" inside an HTTP 200."""

import base64
import re
from typing import Any, TypeVar

import msgspec

from actors.sources.http import Client
from actors.sources.pace import wait_for_turn
from actors.sources.tcp import TOO_LARGE
from core.config import MEGABYTE, config
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.servers import Endpoint

T = TypeVar("T")

LOGIN_REFUSED = Phrase(
    "kea_login_refused", "Kea refused the login. Enter a user of its control channel, as user:password."
)
NOT_KEA = Phrase("not_kea", "The reply (HTTP {status}) is not Kea's. Check the URL and any proxy before it.")
KEA_ERROR = Phrase("kea_error", "Kea could not run {command}: {detail}")
MALFORMED = Phrase("kea_malformed", "Kea's reply to {command} is cut short or malformed: {detail}. Check its log.")

DONE, UNSUPPORTED, EMPTY = 0, 2, 3
LONGEST_DETAIL = 500

# Kea writes each byte outside ASCII as \u00XX, so UTF-8 has to be put together again. An escaped backslash is matched
# too, so that what follows it is not taken for an escape.
_ESCAPED_BYTES = re.compile(rb"\\\\|(?:\\u00(?:[89a-fA-F][0-9a-fA-F]|00))+")


class _Answer(msgspec.Struct):
    result: int
    text: str = ""
    arguments: msgspec.Raw = msgspec.Raw(b"null")


_answers = msgspec.json.Decoder(list[_Answer] | _Answer)


class Control:
    def __init__(self, endpoint: Endpoint) -> None:
        login = {"Authorization": f"Basic {base64.b64encode(endpoint.key.encode()).decode()}"} if endpoint.key else {}
        self._endpoint = endpoint
        self._client = Client(endpoint.url, login, verify_tls=not endpoint.tls_insecure)
        self._room = 0

    def begin(self) -> None:
        """The replies from now on count as one against the size cap, so that endless pages end too."""
        self._room = config().max_reply_bytes

    def command(self, name: str, reply_type: type[T], arguments: Any = None, missing: Message | None = None) -> T:
        """The reply's arguments, which an empty result has too. `missing` explains a command that Kea lacks."""
        request = {"command": name, "service": ["dhcp4"]} | ({"arguments": arguments} if arguments else {})
        wait_for_turn(self._endpoint)
        # Kea refuses a content type with a charset.
        with self._client.call("POST", "/", msgspec.json.encode(request), "application/json") as reply:
            raw = b"".join(reply.chunks)
        self._room -= len(raw)
        if self._room < 0:
            raise SourceFailure(TOO_LARGE(megabytes=config().max_reply_bytes // MEGABYTE))
        if reply.status in (401, 403):
            raise SourceFailure(LOGIN_REFUSED())
        if reply.status != 200 or not raw[:100].lstrip().startswith((b"[", b"{")):
            raise SourceFailure(NOT_KEA(status=reply.status))
        try:
            answers = _answers.decode(_ESCAPED_BYTES.sub(_as_utf8, raw) if b"\\u00" in raw else raw)
            (answer,) = answers if isinstance(answers, list) else [answers]
            if answer.result in (DONE, EMPTY):
                return msgspec.json.decode(answer.arguments, type=reply_type)
        except (ValueError, RecursionError) as error:
            raise SourceFailure(MALFORMED(command=name, detail=str(error)[:LONGEST_DETAIL])) from None
        if answer.result == UNSUPPORTED and missing:
            raise SourceFailure(missing)
        raise SourceFailure(KEA_ERROR(command=name, detail=answer.text[:LONGEST_DETAIL]))

    def close(self) -> None:
        self._client.close()


def _as_utf8(escapes: re.Match[bytes]) -> bytes:
    if escapes[0] == b"\\\\":
        return escapes[0]
    data = bytes.fromhex(escapes[0].replace(b"\\u00", b"").decode())
    # PostgreSQL's text cannot hold NUL.
    return data.decode(errors="replace").replace("\0", "\ufffd").encode()
