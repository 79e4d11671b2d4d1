"""The columns of a file of records or reservations, and what their cells mean."""

import re
import unicodedata

from core.dns import Record
from core.edits.changes import CREATE, DELETE, UPDATE
from core.errors import Invalid
from core.messages import Phrase
from core.rows import Content, Row
from core.spreadsheets import Column
from core.spreadsheets import Row as Line

BAD_ACTION = Phrase("bulk.action", 'The action must be create, update, delete or empty, not "{value}".')
BAD_ID = Phrase("bulk.id", '"{value}" is not an id. Leave the cell as it was exported, or empty it.')
BAD_TTL = Phrase("bulk.ttl", 'The TTL must be a number of seconds, or a time such as 5m or 1h, not "{value}".')

_SHARED = [
    Column("action", aliases=("operation", "操作")),
    Column("id"),
    Column("version"),
    Column("server", aliases=("serverName", "服务器")),
]
# Odd names and values begin or end with spaces, and must still match what is stored.
RECORD_COLUMNS = [
    *_SHARED,
    Column("zoneId"),
    Column("zone", aliases=("zoneName", "区域")),
    Column("name", required=True, aliases=("hostName", "host", "名称"), trimmed=False),
    Column("type", required=True, aliases=("recordType", "类型")),
    Column("value", required=True, aliases=("data", "recordData", "值"), trimmed=False),
    Column("ttl", aliases=("timeToLive",)),
    Column("createPtr", aliases=("ptr",)),
]
RESERVATION_COLUMNS = [
    *_SHARED,
    Column("scopeId"),
    Column("scope", aliases=("subnet", "作用域")),
    Column("ip", required=True, aliases=("ipAddress", "address", "IP地址", "地址")),
    Column("mac", required=True, aliases=("macAddress", "clientId", "MAC地址")),
    Column("name", aliases=("hostName", "名称"), trimmed=False),
    Column("description", aliases=("描述",), trimmed=False),
]
# An export has these too, so they are not worth a remark.
EXPORTED_ONLY = ("firstSeenAt", "updatedAt", "lastSyncedAt", "externalId")

_ACTIONS = {
    "": "",
    **dict.fromkeys((CREATE, "add", "new", "添加", "新增"), CREATE),
    **dict.fromkeys((UPDATE, "change", "edit", "modify", "修改"), UPDATE),
    **dict.fromkeys((DELETE, "remove", "删除"), DELETE),
}
# As a spreadsheet may format a whole number.
_NUMBER = re.compile(r"(\d{1,18}|\d{1,3}(?:[, ']\d{3}){1,5})(?:[.,]00?)?", re.ASCII)
# As in a zone file: 1h30m.
_DURATION = re.compile(r"(?:[0-9]{1,10}[smhdw]){1,5}")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def action(line: Line) -> str:
    if (verb := _ACTIONS.get(line["action"].lower())) is None:
        raise Invalid(BAD_ACTION(value=line["action"][:50]), field="action")
    return verb


def whole_number(cell: str) -> int | None:
    if len(cell) < 19 and cell.isascii() and cell.isdigit():
        return int(cell)
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell))
    return int(re.sub(r"\D", "", found[1])) if found else None


def row_id(line: Line) -> int | None:
    if (number := whole_number(line["id"])) is None and line["id"]:
        raise Invalid(BAD_ID(value=line["id"][:50]), field="id")
    return number


def ttl(line: Line) -> int:
    """0 for an empty cell."""
    if (seconds := whole_number(line["ttl"] or "0")) is not None:
        return seconds
    if _DURATION.fullmatch(text := "".join(line["ttl"].lower().split())):
        return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(r"(\d+)(.)", text))
    raise Invalid(BAD_TTL(value=line["ttl"][:50]), field="ttl")


def says(cell: str, stored: str) -> bool:
    """Whether the cell is that text, after a trip through a spreadsheet."""
    return cell == stored or _lines(cell) == _lines(stored)


def is_as_exported(line: Line, row: Row) -> bool:
    """Whether the row that its cells spell has the line's version, so that nobody has edited the line."""
    spellings = [row]
    if isinstance(row, Record):
        spellings.append(Record(row.name, row.type, row.value.replace("\r\n", "\n"), row.ttl))
    marks = Content({type(row): spellings}).fingerprints(type(row))
    return line["version"].lower() in [f"{mark % 2**64:x}" for mark in marks]


def _lines(text: str) -> list[str]:
    return text.replace("\ufeff", "").strip().splitlines()
