"""Reads a CSV file as spreadsheets and people save it.

table = read_csv(data, [Column("ip", required=True, aliases=("address",)), Column("name")])
for row in table.rows:
    row.number, row["ip"], row["name"]
"""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from core.config import MEGABYTE
from core.errors import Invalid
from core.formulas import unguard
from core.messages import Phrase

LARGEST_FILE = 32 * MEGABYTE
MOST_ROWS = 100_000
MOST_COLUMNS = 500
EXCEL_ROWS = 2**20
HEADER_WITHIN_ROWS = 20

TOO_LARGE = Phrase("invalid_csv.size", "The file is larger than {megabytes} MB. Split it.")
TOO_MANY_ROWS = Phrase("invalid_csv.rows", "The file has more than {most} rows. Split it.")
TOO_MANY_COLUMNS = Phrase("invalid_csv.columns", "Row {row} has more than {most} columns.")
WORKBOOK = Phrase("invalid_csv.workbook", "This is a workbook, not a CSV file. Save it as CSV UTF-8.")
NOT_TEXT = Phrase("invalid_csv.encoding", "Line {row} is not UTF-8, UTF-16 or GBK text. Save the file as CSV UTF-8.")
NO_HEADER = Phrase("invalid_csv.header", "The file needs a header row with these columns: {columns}.")
TWO_COLUMNS = Phrase("invalid_csv.repeated", 'The columns "{first}" and "{second}" both give {column}. Keep one.')
BAD_QUOTES = Phrase(
    "invalid_csv.quotes", "Row {row} has a quote that is not closed, text after a closing quote, or too long a cell."
)
EXTRA_CELL = Phrase(
    "invalid_csv.cells", 'Row {row} has a cell under no header. Put quotes around a value that contains "{separator}".'
)
NOT_YES_OR_NO = Phrase("invalid_csv.boolean", 'Row {row}: {column} must be yes or no, not "{value}".')

_SEPARATORS = (",", ";", "\t", "|", "，")
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.I)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "否"), False),
}


@dataclass(frozen=True, eq=False)
class Column:
    """Headers match in any case and spacing: `agentUrl` is also `Agent URL` and `agent_url`.

    `required` is about the header, not the cells. Spaces around a cell are dropped if it is `trimmed`.
    """

    name: str
    required: bool = False
    aliases: Sequence[str] = ()
    trimmed: bool = True


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the one that a spreadsheet shows. `cells` has the columns that the file has, by `Column.name`."""

    number: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def boolean(self, column: str) -> bool | None:
        """None for an empty cell."""
        value = self[column]
        if value and value.lower() not in _BOOLEANS:
            raise Invalid(NOT_YES_OR_NO(row=self.number, column=column, value=value[:50]), row=self.number)
        return _BOOLEANS.get(value.lower())


class Table(NamedTuple):
    """`ignored` has the headers that matched no column, for a preview to show."""

    rows: list[Row]
    columns: list[str]
    ignored: list[str]


def read_csv(data: bytes | str, columns: Sequence[Column], most_rows: int = MOST_ROWS) -> Table:
    """The rows that have anything in one of `columns`. Raises `Invalid`, with `row` where one is at fault."""
    if len(data) > LARGEST_FILE:
        raise Invalid(TOO_LARGE(megabytes=LARGEST_FILE // MEGABYTE))
    text = _decode(data.encode(errors="surrogatepass") if isinstance(data, str) else data)
    declared = _SEPARATOR_LINE.match(text)
    text = text[declared.end() :] if declared else text
    known = {_plain(spelling): column for column in columns for spelling in (*column.aliases, column.name)}
    separator, header_row = _find_header(text, [declared[1]] if declared else _SEPARATORS, known)

    records = islice(_records(text, separator), header_row - 1, None)
    header = next(records)[1]
    places = _places(header, known)
    width = max(place for place, title in enumerate(header) if title.strip()) + 1
    rows: list[Row] = []
    for number, cells in records:
        if not "".join(cells).strip() or cells in (header, ["```"]):
            continue
        if "".join(cells[width:]).strip():
            raise Invalid(EXTRA_CELL(row=number, separator=separator), row=number)
        cells += [""] * (width - len(cells))
        values = {
            column.name: unguard(cells[place]).strip() if column.trimmed else unguard(cells[place])
            for place, column in places.items()
        }
        if any(values.values()):
            rows.append(Row(number, values))
        if len(rows) > most_rows:
            raise Invalid(TOO_MANY_ROWS(most=most_rows))
    ignored = [title.strip() for place, title in enumerate(header) if title.strip() and place not in places]
    return Table(rows, [column.name for column in places.values()], ignored)


def _decode(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Invalid(WORKBOOK())
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8")
    except UnicodeDecodeError as error:
        text = data.decode("gb18030", errors="replace")
        if data.startswith(codecs.BOM_UTF8) or "\ufffd" in text or not _is_chinese(text):
            raise Invalid(NOT_TEXT(row=data.count(b"\n", 0, error.start) + 1)) from None
    if "\0" in text:
        raise Invalid(NOT_TEXT(row=text.count("\n", 0, text.index("\0")) + 1))
    return text.replace("\ufeff", "")


def _is_chinese(text: str) -> bool:
    """Western text often passes for GBK too, but as rare characters. GB 2312 has the common ones below 0xD8."""
    foreign = [character.encode("gb2312", errors="replace") for character in set(text) if not character.isascii()]
    return 2 * sum(b"\xa1" <= code < b"\xd8" for code in foreign) >= len(foreign)


def _plain(title: str) -> str:
    return "".join(filter(str.isalnum, title[:200])).casefold()


def _records(text: str, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    number = separators = 0

    def lines() -> Iterator[str]:
        """Stops a row of millions of cells before it is built. Separators inside quotes count too, hence the slack."""
        nonlocal separators
        for line in io.StringIO(text, newline=""):
            if (separators := separators + line.count(separator)) > 100 * MOST_COLUMNS:
                raise Invalid(TOO_MANY_COLUMNS(row=number + 1, most=MOST_COLUMNS), row=number + 1)
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=separator != " ", strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > MOST_COLUMNS:
                raise Invalid(TOO_MANY_COLUMNS(row=number, most=MOST_COLUMNS), row=number)
            # Past it, even empty rows are too many.
            if number > EXCEL_ROWS:
                raise Invalid(TOO_MANY_ROWS(most=EXCEL_ROWS))
            separators = 0
            yield number, cells
    except csv.Error:
        raise Invalid(BAD_QUOTES(row=number + 1), row=number + 1) from None


def _find_header(text: str, separators: Sequence[str], known: Mapping[str, Column]) -> tuple[str, int]:
    """The separator and the row that name the most columns. Rows above that one are titles."""
    required = [column.name for column in dict.fromkeys(known.values()) if column.required]
    best, found = 0, None
    for separator in separators:
        for number, cells in islice(_records(text[:65_536], separator, strict=False), HEADER_WITHIN_ROWS):
            named = {known[title].name for title in map(_plain, cells) if title in known}
            if named.issuperset(required) and len(named) > best:
                best, found = len(named), (separator, number)
    if not found:
        raise Invalid(NO_HEADER(columns=", ".join(required or dict.fromkeys(each.name for each in known.values()))))
    return found


def _places(header: Sequence[str], known: Mapping[str, Column]) -> dict[int, Column]:
    places: dict[Column, int] = {}
    for place, title in enumerate(header):
        if (column := known.get(_plain(title))) and (first := places.setdefault(column, place)) != place:
            raise Invalid(TWO_COLUMNS(first=header[first].strip(), second=title.strip(), column=column.name))
    return {place: column for column, place in places.items()}
