"""Bulk inserts by COPY. Workers only: psycopg2 cannot COPY under gevent."""

import io
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from sqlalchemy import Column, Table, Text

from db.app import db


class Same(NamedTuple):
    """A column that has one value in every row."""

    value: object


Columns = Mapping[str, Sequence[Any] | Same]


def copy_rows(table: Table, batches: Sequence[Columns]) -> None:
    """Insert batches that all name the same columns. Text must be free of NUL, as PostgreSQL demands."""
    lines = "".join(_lines(table, columns) for columns in batches)
    if lines:
        names = ", ".join(f'"{name}"' for name in batches[0])
        cursor: Any = db.session.connection().connection.cursor()
        with cursor:
            cursor.copy_expert(f"COPY {table.name} ({names}) FROM STDIN", io.BytesIO(lines.encode()), size=1 << 18)


def _lines(table: Table, columns: Columns) -> str:
    cells = (
        repeat(_cells(table.c[name], [values.value])[0]) if isinstance(values, Same) else _cells(table.c[name], values)
        for name, values in columns.items()
    )
    lines = "\n".join(map("\t".join, zip(*cells, strict=False)))
    return lines and lines + "\n"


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
