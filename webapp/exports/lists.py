"""Answers `?format=csv` and `?format=xlsx` for a list route, with the rows and fields that its JSON has."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any
from urllib.parse import quote

import marshmallow
from flask import Response, request, send_file
from marshmallow import fields, validate

from core.errors import Forbidden, Invalid, TooManyAttempts
from core.messages import Phrase
from core.times import now
from db import state
from db.app import db, read_one_snapshot, to_json
from db.paging import Page, PageRequest, Shown
from webapp import auditing
from webapp.access import NOT_PERMITTED, current_user
from webapp.exports import writers

PERMISSION = "export.manage"
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

BUSY = Phrase("export_busy", "Other exports are being written. Try again in a minute.")

# Each export that is being written has a database connection and a share of the process's one core.
_writing = threading.BoundedSemaphore(2)
_LONGEST_WAIT_SECONDS = 45
_PIECE_ROWS = 1000
_LONGEST_QUERY = 1000


class FormatQuery(marshmallow.Schema):
    format = fields.String(
        load_default="json",
        pre_load=lambda value: value.strip().lower(),
        validate=validate.OneOf(["json", *MEDIA_TYPES]),
        metadata={"description": f"csv and xlsx give every page as one file, and need the permission {PERMISSION}"},
    )


def exportable(view: Callable[..., Any], item: marshmallow.Schema) -> Callable[..., Any]:
    """`view` takes `paging` and returns a `Page` of what `item` describes."""

    @wraps(view)
    def page_or_file(*arguments: Any, format: str, **filters: Any) -> Any:
        if format == "json":
            return view(*arguments, **filters)
        if PERMISSION not in current_user().permissions:
            raise Forbidden(NOT_PERMITTED(permission=PERMISSION))

        def page(number: int) -> Page:
            paging = filters.get("paging", PageRequest())._replace(page=number, page_size=_PIECE_ROWS)
            found: Page = view(*arguments, **filters | {"paging": paging})
            return found

        db.session.close()
        if not _writing.acquire(timeout=_LONGEST_WAIT_SECONDS):
            raise TooManyAttempts(BUSY())
        try:
            read_one_snapshot()
            return _file(page, item, format)
        finally:
            _writing.release()
            db.session.close()

    return page_or_file


def _file(page: Callable[[int], Page], item: marshmallow.Schema, format: str) -> Response:
    first = page(1)
    if format == "xlsx" and first.total > writers.XLSX_ROWS:
        raise Invalid(writers.TOO_MANY_ROWS(most=writers.XLSX_ROWS, rows=first.total))
    header = [field.data_key or name for name, field in item.dump_fields.items()]
    written = 0

    def rows() -> Iterator[list[writers.Cell]]:
        nonlocal written
        for piece in _pieces(first, page):
            written += len(piece)
            yield from (_cells(item.dump(row), header) for row in piece)
        # Compressing a workbook may take longer than a transaction may be idle.
        db.session.close()

    # Through a file, so that a slow client holds neither memory nor a database connection.
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    (writers.write_xlsx if format == "xlsx" else writers.write_csv)(spool, header, rows())
    query = quote(request.query_string, safe="%&=+")[:_LONGEST_QUERY]
    auditing.record("Exported list", "success", query=query, rows=written)
    length = spool.tell()
    spool.seek(0)
    subject = [part for part in str(request.url_rule).split("/") if not part.startswith("<")][-1]
    name = f"{subject}-{now():%Y%m%dT%H%M%SZ}.{format}"
    response = send_file(spool, MEDIA_TYPES[format], as_attachment=True, download_name=name)
    response.content_length = length
    return response


def _pieces(first: Page, page: Callable[[int], Page]) -> Iterator[Sequence[Any]]:
    if isinstance(first.items, Shown) and first.total > len(first.items):
        yield from state.pieces(first.items.whole())
        return
    # The view may have added to its rows or hidden parts of them, so every page has to pass through it.
    yield first.items
    for number in range(2, -(-first.total // _PIECE_ROWS) + 1):
        yield page(number).items


def _cells(dumped: dict[str, Any], header: Sequence[str]) -> list[writers.Cell]:
    return [_flat(value) if isinstance(value, list | dict) else value for value in map(dumped.get, header)]


def _flat(value: list[Any] | dict[str, Any]) -> str:
    if isinstance(value, list) and all(isinstance(each, str | int) for each in value):
        return ", ".join(map(str, value))
    return to_json(value)
