"""What the Windows DNS and DHCP agents have in common: the envelope, the key and the health route."""

import json
import re
from functools import cache
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import msgspec

from actors.sources.base import Declined, Source
from actors.sources.http import Client
from actors.sources.pace import wait_for_turn
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.servers import Endpoint

T = TypeVar("T")

KEY_REFUSED = Phrase("key_refused", "The agent refused the API key. Enter the key that the agent is configured with.")
AGENT_ERROR = Phrase("agent_error", "The agent reported an error (HTTP {status}): {detail}")
NO_SUCH_ROUTE = Phrase(
    "no_such_route", "The server has no route {path}. Check the URL, the role and the agent's version."
)
NOT_AN_AGENT = Phrase(
    "not_an_agent",
    "The reply (HTTP {status}, {content_type}) is not an agent's. Check the URL and any proxy before it.",
)
MALFORMED = Phrase("malformed_reply", "The agent's reply is cut short or malformed: {detail}. Check the agent's log.")
WRONG_ROLE = Phrase("wrong_role", "This agent calls itself {actual}, but the server's role is {role}.")

LONGEST_DETAIL = 500
# PostgreSQL's text can hold neither NUL nor half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class NoSuchRoute(SourceFailure):
    """An agent's 404 is always about the route, never about the zone or scope."""


class AgentError(Declined):
    def __init__(self, message: Message, said: str) -> None:
        super().__init__(message)
        self.said = said


class _Problem(msgspec.Struct):
    message: str = ""


class _Envelope(msgspec.Struct, Generic[T]):
    success: bool
    data: T | None = None
    error: _Problem | None = None


class _Health(msgspec.Struct):
    status: str
    role: str = ""
    mode: str = ""


class Agent(Source):
    def __init__(self, endpoint: Endpoint) -> None:
        self.legacy = endpoint.legacy
        self._endpoint = endpoint
        self._role = endpoint.role
        self._key = endpoint.key
        headers = {"X-API-Key": endpoint.key} if endpoint.key else {}
        self._client = Client(endpoint.url, headers, verify_tls=not endpoint.tls_insecure)

    @property
    def hides_errors(self) -> bool:
        # An agent that has not said which kind it is gets the care that a legacy one needs.
        return self.legacy is not False

    def check(self) -> None:
        health = self.call("GET", "/health", _Health)
        # Only the legacy DNS agent gives no role.
        role = health.role or ("dns-agent" if health.mode == "legacy" else "")
        if role and role != f"{self._role.lower()}-agent":
            raise SourceFailure(WRONG_ROLE(actual=self._brief(role), role=self._role))
        if health.status != "ok":
            raise SourceFailure(AGENT_ERROR(status=200, detail=self._brief(health.status)))
        self.legacy = health.mode == "legacy"

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, data_type: type[T], body: object = None) -> T:
        """The reply's `data`, checked against its type."""
        sent = None if body is None else msgspec.json.encode(body)
        wait_for_turn(self._endpoint)
        with self._client.call(method, path, sent) as reply:
            raw = b"".join(reply.chunks)
        # The status comes first: the body of an error may be plain text or a proxy's page.
        if reply.status == 401:
            raise SourceFailure(KEY_REFUSED())
        if reply.status == 404:
            raise NoSuchRoute(NO_SUCH_ROUTE(path=path))
        if not raw[:100].lstrip().startswith(b"{"):
            content_type = self._brief(reply.content_type.partition(";")[0]) or "?"
            raise SourceFailure(NOT_AN_AGENT(status=reply.status, content_type=content_type))
        expected: Any = data_type if reply.status == 200 else Any
        try:
            envelope = _decode(raw, _envelope_of(expected))
        except (ValueError, RecursionError) as error:
            raise SourceFailure(MALFORMED(detail=self._brief(str(error)))) from None
        if reply.status != 200 or not envelope.success:
            said = envelope.error.message if envelope.error else ""
            raise AgentError(AGENT_ERROR(status=reply.status, detail=self._brief(said)), said)
        if envelope.data is None:
            raise SourceFailure(MALFORMED(detail="`data` is missing or null"))
        data: T = envelope.data
        return data

    def _brief(self, text: str) -> str:
        """Without PowerShell's trace, and without the key, should the agent repeat it."""
        text = text.replace(self._key, "***") if len(self._key) > 3 else text
        return " ".join(text[: LONGEST_DETAIL * 4].partition("\nAt ")[0].split())[:LONGEST_DETAIL]


def segment(text: str) -> str:
    return quote(text, safe="")


@cache
def _envelope_of(data_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(_Envelope[data_type])


def _decode(raw: bytes, decoder: msgspec.json.Decoder[Any]) -> Any:
    if b"\\" not in raw or b"\\u0000" not in raw:
        try:
            return decoder.decode(raw)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            pass
    # Legacy agents leave control characters unescaped, which only a lenient parser reads.
    return msgspec.convert(json.loads(raw, strict=False, object_hook=_storable), decoder.type)


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _UNSTORABLE.sub("\ufffd", v) if isinstance(v, str) else v for name, v in fields.items()}
