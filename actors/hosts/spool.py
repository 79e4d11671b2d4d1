"""A list that may outgrow memory."""

import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

from core.config import MEGABYTE

T = TypeVar("T")

encode = msgspec.json.Encoder().encode


class Spool(Generic[T]):
    """Past a few megabytes it moves to a file that has no name. Add only what is redacted."""

    def __init__(self, item_type: type[T]) -> None:
        self._decoder = msgspec.json.Decoder(item_type)
        self._file = tempfile.SpooledTemporaryFile(4 * MEGABYTE)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, encoded: bytes) -> None:
        self._file.write(encoded + b"\n")

    def batches(self) -> Iterator[list[T]]:
        self._file.seek(0)
        while lines := self._file.readlines(2 * MEGABYTE):
            yield self._decoder.decode_lines(b"".join(lines))
