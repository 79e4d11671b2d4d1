"""Writes rows to a file in constant memory, and lets other requests run meanwhile."""

import codecs
import csv
import io
import tempfile
import time
from collections.abc import Iterable, Sequence
from typing import IO, Any

import xlsxwriter

from core.errors import Invalid
from core.formulas import guard
from core.messages import Phrase
from core.spreadsheets import EXCEL_ROWS

Cell = str | int | float | bool | None
Rows = Iterable[Sequence[Cell]]

XLSX_ROWS = EXCEL_ROWS - 1
XLSX_CELL_LENGTH = 32_767
_TURN_SECONDS = 0.01

TOO_MANY_ROWS = Phrase(
    "export_too_large.rows", "A sheet holds {most} rows, and this list has {rows}. Narrow it, or export it as CSV."
)
CELL_TOO_LONG = Phrase(
    "export_too_large.cell", "A cell holds {most} characters, and {column} in row {row} has more. Export it as CSV."
)


class Turns:
    """Under gevent, no other request runs until this one waits for something."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    def give_way(self) -> None:
        if time.monotonic() - self._began > _TURN_SECONDS:
            time.sleep(0.001)
            self._began = time.monotonic()


def write_csv(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    # Without the byte order mark, Excel reads the file in the system's code page.
    file.write(codecs.BOM_UTF8)
    text = io.TextIOWrapper(file, encoding="utf-8", errors="replace", newline="")
    writer, turns = csv.writer(text), Turns()
    # A reader cannot tell unquoted spaces at the start of a cell from spaces after a comma.
    quoting_writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    for row in rows:
        cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
        padded = any(isinstance(cell, str) and cell.startswith(" ") for cell in cells)
        (quoting_writer if padded else writer).writerow(
            [str(cell).lower() if isinstance(cell, bool) else cell for cell in cells]
        )
        turns.give_way()
    text.detach()


def write_xlsx(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """Text goes into cells of the text type and format, which stay text even after an edit."""
    turns = Turns()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            _FileThatGivesWay(file, turns),
            {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "nan_inf_to_errors": True},
        )
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.set_column(0, len(header) - 1, 22)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        number = 0
        for number, row in enumerate(rows, 1):
            if number > XLSX_ROWS:
                # An endless list does not know its length beforehand.
                raise Invalid(TOO_MANY_ROWS(most=XLSX_ROWS, rows=f"{number}+"))
            for place, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write(number, place, cell)
                elif len(cell) > XLSX_CELL_LENGTH:
                    raise Invalid(CELL_TOO_LONG(most=XLSX_CELL_LENGTH, column=header[place], row=number + 1))
                elif cell.startswith("<r>"):
                    # XlsxWriter would take this for its own markup, and copy it into the sheet unescaped.
                    sheet.write_rich_string(number, place, cell[0], cell[1], cell[2:], as_text)
                elif cell:
                    sheet.write_string(number, place, cell, as_text)
            turns.give_way()
        sheet.autofilter(0, 0, number, len(header) - 1)
        book.close()


class _FileThatGivesWay:
    """Closing a workbook compresses all of it in one call, which comes back to us only to write."""

    def __init__(self, file: IO[bytes], turns: Turns) -> None:
        self._file, self._turns = file, turns

    def write(self, data: bytes) -> int:
        self._turns.give_way()
        return self._file.write(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
