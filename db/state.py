"""Whole tables as JSON, made by PostgreSQL and fetched in pieces, so that memory does not grow with them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import DateTime, RowMapping, Select, Text, cast, func, select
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
    columns = view.selected_columns
    shown = (_spelled(columns[name], name in as_text).label(key) for name, key in names.items())
    rows = view.with_only_columns(*shown, maintain_column_froms=True).order_by(*(columns[name] for name in order))
    objects = select(cast(func.row_to_json(rows.subquery().table_valued()), Text))
    for piece in db.session.scalars(objects, execution_options={"yield_per": PIECE_ROWS}).partitions():
        yield ",".join(piece).encode()


def _spelled(column: Any, as_text: bool) -> Any:
    if isinstance(column.type, DateTime):
        return func.to_char(column, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
    return cast(column, Text) if as_text and not isinstance(column.type, Text | INET) else column
