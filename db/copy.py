"""Bulk inserts by COPY. Workers only: psycopg2 cannot COPY under gevent."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from types import SimpleNamespace
from typing import Any, NamedTuple

from sqlalchemy import Column, Table, Text

from db.app import db

PIECE_ROWS = 5000


class Same(NamedTuple):
    """A column that has one value in every row."""

    value: object


Columns = Mapping[str, Sequence[Any] | Same]


def copy_rows(table: Table, batches: Sequence[Columns]) -> None:
    """Insert batches that all name the same columns. Text must be free of NUL, as PostgreSQL demands."""
    if not batches:
        return
    # In pieces, so that memory stays small and PostgreSQL stores one while the next is being spelled.
    pieces = (piece for columns in batches for piece in _pieces(table, columns))
    names = ", ".join(f'"{name}"' for name in batches[0])
    source = SimpleNamespace(read=lambda _size: next(pieces, b""))
    cursor: Any = db.session.connection().connection.cursor()
    with cursor:
        cursor.copy_expert(f"COPY {table.name} ({names}) FROM STDIN", source)


def _pieces(table: Table, columns: Columns) -> Iterator[bytes]:
    count = max(len(values) for values in columns.values() if not isinstance(values, Same))
    for start in range(0, count, PIECE_ROWS):
        cells = (
            repeat(_cells(table.c[name], [values.value])[0])
            if isinstance(values, Same)
            else _cells(table.c[name], values[start : start + PIECE_ROWS])
            for name, values in columns.items()
        )
        yield ("\n".join(map("\t".join, zip(*cells, strict=False))) + "\n").encode()


def _cells(column: Column[Any], values: Sequence[Any]) -> Sequence[str]:
    if not isinstance(column.type, Text):
        return [r"\N" if value is None else str(value) for value in values]
    if column.nullable:
        return [r"\N" if value is None else _escape(value) for value in values]
    # One pass over the whole column is several times faster than one per value.
    joined = "\0".join(values)
    escaped = _escape(joined)
    return values if len(escaped) == len(joined) else escaped.split("\0")


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")
