"""Reads series from a Prometheus-compatible server, a megabyte at a time."""

import math
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from urllib.parse import urlencode

import msgspec

from actors.sources.deadline import seconds_left, within
from actors.sources.http import Client, Reply
from actors.sources.tcp import CUT_OFF, UNREACHABLE
from core.config import MEGABYTE, config
from core.errors import SourceFailure
from core.hosts import selector
from core.hosts.regions import MetricsEndpoint
from core.hosts.rows import LONGEST_ERROR, Sanitizer
from core.hosts.series import Labels
from core.messages import Phrase

REFUSED = Phrase("metrics.refused", "The source refused the credentials (HTTP {status}). Enter those that it expects.")
QUERY_FAILED = Phrase("metrics.query_failed", "The source could not answer the query (HTTP {status}): {detail}")
NOT_A_SOURCE = Phrase(
    "metrics.not_a_source",
    "The reply (HTTP {status}) is not that of a Prometheus-compatible server, or is cut short. "
    "Check the URL and any proxy before it.",
)
SERIES_TOO_LARGE = Phrase("metrics.series_too_large", "One series in the reply is larger than {megabytes} MB.")

ANSWER_SECONDS = 60
RETRY_PAUSES = (1, 2)
LARGEST_SERIES = 8 * MEGABYTE

# Inside a JSON string a quote is escaped, so this can only be where a series begins.
_SERIES_START = re.compile(rb'\{\s*"metric"\s*:')


class _Series(msgspec.Struct, gc=False):
    metric: Labels
    values: list[tuple[float, str | float | None]]


class _Data(msgspec.Struct):
    result: list[_Series]


class _Envelope(msgspec.Struct):
    status: str
    data: _Data | None = None
    error: str = ""
    warnings: list[str] | None = None
    is_partial: bool = msgspec.field(default=False, name="isPartial")


class _Transient(SourceFailure):
    pass


class MetricsSource:
    """Use it inside `deadline.within`. `incomplete` says why an answer so far was partial; it is None if none was."""

    def __init__(self, endpoint: MetricsEndpoint, pauses: Iterable[float] = RETRY_PAUSES) -> None:
        headers = {"Accept-Encoding": "gzip"}
        if endpoint.authorization:
            headers["Authorization"] = endpoint.authorization
        most_bytes = config().max_streamed_reply_bytes
        self._client = Client(endpoint.url, headers, verify_tls=not endpoint.tls_insecure, most_bytes=most_bytes)
        self._matchers = selector.parse(endpoint.selector)
        self._pauses = tuple(pauses)
        self.incomplete: str | None = None

    def close(self) -> None:
        self._client.close()

    def last_samples(self, metrics: Iterable[str], since: float, until: float) -> Iterator[tuple[Labels, float]]:
        """Each series that has a sample in the period, with the time of its last one.

        Only a bare range selector gives the samples' own times, and VictoriaMetrics' newest 30 seconds.
        """
        matchers = selector.write([selector.Matcher("__name__", "=~", "|".join(metrics)), *self._matchers])
        query = {"query": f"{{{matchers}}}[{math.ceil(until - since)}s]", "time": f"{until:.3f}"}
        with ExitStack() as stack:
            for batch in self._batches(self._ask(stack, urlencode(query).encode())):
                for series in batch:
                    for moment, value in reversed(series.values):
                        # NaN marks the end of a series, and is no sample.
                        if value is not None and value != "NaN" and since <= moment <= until:
                            yield series.metric, moment
                            break

    def _ask(self, stack: ExitStack, form: bytes) -> Reply:
        for pause in self._pauses:
            try:
                return self._ask_once(stack, form)
            except SourceFailure as failure:
                passing = isinstance(failure, _Transient) or failure.message.code in (UNREACHABLE.code, CUT_OFF.code)
                if not passing or seconds_left() < pause:
                    raise
            time.sleep(pause)
        return self._ask_once(stack, form)

    def _ask_once(self, stack: ExitStack, form: bytes) -> Reply:
        with within(min(ANSWER_SECONDS, seconds_left())), ExitStack() as call:
            reply = call.enter_context(
                self._client.call("POST", "/api/v1/query", form, "application/x-www-form-urlencoded")
            )
            if reply.status in (401, 403):
                raise SourceFailure(REFUSED(status=reply.status))
            if reply.status != 200:
                try:
                    self._closing_batch(b"".join(islice(reply.chunks, 4)), reply.status)
                except SourceFailure as failure:
                    raise _Transient(failure.message) if reply.status >= 500 else failure from None
            stack.push(call.pop_all())
            return reply

    def _batches(self, reply: Reply) -> Iterator[list[_Series]]:
        """Decodes the series that have arrived whole, and in the end the envelope around the rest."""
        head, pending = b"", bytearray()
        tried_at = 0
        for chunk in reply.chunks:
            pending += chunk
            if len(pending) - tried_at < MEGABYTE // 2:
                continue
            starts = [match.start() for match in _SERIES_START.finditer(pending)]
            if len(starts) > 1:
                head += pending[: starts[0]]
                whole = pending[starts[0] : starts[-1]].rstrip().removesuffix(b",")
                del pending[: starts[-1]]
                try:
                    yield msgspec.json.decode(f"[{whole.decode(errors='replace')}]", type=list[_Series])
                except (msgspec.DecodeError, RecursionError):
                    raise SourceFailure(NOT_A_SOURCE(status=reply.status)) from None
            if (tried_at := len(pending)) > LARGEST_SERIES:
                raise SourceFailure(SERIES_TOO_LARGE(megabytes=LARGEST_SERIES // MEGABYTE))
        yield self._closing_batch(head + pending, reply.status)

    def _closing_batch(self, body: bytes, status: int) -> list[_Series]:
        try:
            envelope = msgspec.json.decode(body.decode(errors="replace"), type=_Envelope)
        except (msgspec.DecodeError, RecursionError):
            raise SourceFailure(NOT_A_SOURCE(status=status)) from None
        if status != 200 or envelope.status != "success":
            raise SourceFailure(QUERY_FAILED(status=status, detail=Sanitizer().text(envelope.error, LONGEST_ERROR)))
        if envelope.data is None:
            raise SourceFailure(NOT_A_SOURCE(status=status))
        if envelope.warnings or envelope.is_partial:
            self.incomplete = Sanitizer().text("; ".join(envelope.warnings or ["isPartial"]), LONGEST_ERROR)
        return envelope.data.result
