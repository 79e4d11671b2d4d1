"""What every kind of snapshot row has in common."""

import struct
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import ClassVar, Self

import msgspec
import xxhash

_encode_lines = msgspec.json.Encoder().encode_lines


class Row(msgspec.Struct, frozen=True, gc=False):
    """One fact read from a server. `kind` names its table."""

    kind: ClassVar[str]

    def identity(self) -> Hashable:
        """Rows of one target with the same identity are versions of one row, and share an id."""
        raise NotImplementedError

    def continues(self, earlier: Self, read_at: datetime) -> bool:
        """Whether this version carries on the earlier one's period, so that it makes no history."""
        return self == earlier


class Description(Row, frozen=True):
    """The row that stands for a target itself: a zone or a scope."""

    @property
    def key(self) -> str:
        """What the server calls the target."""
        raise NotImplementedError

    def identity(self) -> Hashable:
        return None


class Content:
    """All the rows that one read found in a target, by kind.

    `marker` is something that the server changes along with them, such as a zone's serial.
    """

    def __init__(self, rows: Mapping[type[Row], Sequence[Row]], marker: str | None = None) -> None:
        self.rows = rows
        self.marker = marker

    @cached_property
    def _encoded(self) -> dict[type[Row], bytes]:
        return {kind: _encode_lines(rows) for kind, rows in self.rows.items()}

    @cached_property
    def digest(self) -> str:
        """Equal digests mean equal content. Unequal ones may still differ only in order."""
        digest = xxhash.xxh3_128()
        for lines in self._encoded.values():
            digest.update(lines)
            digest.update(b"\0")
        return digest.hexdigest()

    def fingerprints(self, kind: type[Row]) -> tuple[int, ...]:
        """A signed 64-bit hash of each row, so that a comparison need not load the stored rows."""
        return unpack_numbers(b"".join(map(xxhash.xxh3_64_digest, self._encoded[kind].split(b"\n")[:-1])))


def unpack_numbers(packed: bytes | memoryview) -> tuple[int, ...]:
    return struct.unpack(f">{len(packed) // 8}q", packed)
