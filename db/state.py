"""Whole tables as JSON, made by PostgreSQL and fetched in pieces, so that memory does not grow with them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Boolean, DateTime, Integer, RowMapping, Select, Text, case, cast, func, select
from sqlalchemy.dialects.postgresql import INET

from db.app import db, sql

PIECE_ROWS = 2000


def pieces(view: Select[Any]) -> Iterator[Sequence[RowMapping]]:
    return db.session.execute(view, execution_options={"yield_per": PIECE_ROWS}).mappings().partitions()


def json_pieces(
    view: Select[Any], names: Mapping[str, str], as_text: set[str], order: Sequence[str]
) -> Iterator[bytes]:
    """Comma-separated objects. `names` gives the JSON key of each column that is wanted."""
    sql("SET LOCAL work_mem = '64MB'; SET LOCAL cursor_tuple_fraction = 1")
    rows = view.order_by(*(view.selected_columns[name] for name in order)).subquery()
    # row_to_json would look up each column's type and escape its key again for every row.
    parts: list[Any] = []
    for name, key in names.items():
        parts += [f'{"," if parts else "{"}"{key}":', *_spelled(rows.c[name], name in as_text)]
    objects = select(func.concat(*parts, "}")).execution_options(yield_per=PIECE_ROWS)
    for piece in db.session.connection().scalars(objects).partitions():
        yield ",".join(piece).encode()


def _spelled(column: Any, as_text: bool) -> list[Any]:
    """Only text and times may be null."""
    if isinstance(column.type, DateTime):
        return [func.coalesce(func.to_char(column, r'\"YYYY-MM-DD"T"HH24:MI:SS.US"Z"\"'), "null")]
    if isinstance(column.type, Boolean):
        return [case((column, "true"), else_="false")]
    if isinstance(column.type, (Integer, INET)):
        return ['"', column, '"'] if as_text else [column]
    return [func.coalesce(cast(func.to_json(column), Text), "null")]
