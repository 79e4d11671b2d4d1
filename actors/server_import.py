"""Registering many servers from a CSV file."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from actors import servers as actions
from core import server_options
from core.errors import Invalid, Refusal
from core.messages import Message, Phrase
from core.servers import DHCP, DNS, clean_name
from core.spelling import camel_case
from core.spreadsheets import Column, Row, read_csv
from db import servers
from db.app import transaction
from db.audit import Caller

MOST_SERVERS = 1000
NEW, EXISTS, INVALID, CREATED = "new", "exists", "invalid", "created"

NO_ROWS = Phrase("invalid_csv.no_servers", "The file lists no servers below its header.")
REPEATED = Phrase("invalid_server.repeated", "Row {row} has the same name or URL.")
LONG_CELL = Phrase("invalid_server.long_cell", "{column} may have at most {most} characters.")
BAD_NUMBER = Phrase("invalid_server.number", "{column} must be a whole number from {least} to {most}.")
NOT_IMPORTED = Phrase("invalid_csv.servers", "Nothing was imported. Row {row}: {reason}")

# By field: the longest cell, and other headers for it.
_TEXTS: dict[str, tuple[int, *tuple[str, ...]]] = {
    "name": (255, "server", "server name", "agent", "agent name", "名称"),
    "role": (255, "角色"),
    "agent_url": (1024, "url", "地址", "接口地址"),
    "api_key": (1024, "key", "密钥"),
    "kind": (255, "类型"),
    "host": (255, "主机"),
    "network": (60, "网络"),
    "replica_group": (60, "复制组"),
}
_LISTS = {"zones": "区域", "excluded_zones": "排除的区域"}
_SWITCHES = {"read_only": "只读", "paused": "暂停", "tls_insecure": "接受任何 TLS 证书"}
COLUMNS = [
    *(
        Column(camel_case(name), name in ("name", "role", "agent_url"), aliases)
        for name, (_, *aliases) in _TEXTS.items()
    ),
    *(Column(camel_case(name), aliases=[alias]) for name, alias in (_LISTS | _SWITCHES).items()),
    *(Column(camel_case(name)) for name in server_options.OVERRIDES),
]


@dataclass
class Candidate:
    row: int
    name: str
    role: str
    agent_url: str
    has_api_key: bool
    read_only: bool = True
    outcome: str = NEW
    error: Message | None = None
    fields: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass
class Plan:
    rows: list[Candidate]
    ignored_columns: list[str]


def plan(data: bytes) -> Plan:
    """What each row would do. A server that is registered under the same name and URL is left as it is."""
    table = read_csv(data, COLUMNS, MOST_SERVERS)
    if not table.rows:
        raise Invalid(NO_ROWS())
    with transaction():
        urls = {server.name.lower(): server.agent_url for server in servers.with_roles((DNS, DHCP))}
    rows_by_identity: dict[str, int] = {}
    return Plan([_judge(row, urls, rows_by_identity) for row in table.rows], table.ignored)


def carry_out(planned: Plan, caller: Caller) -> None:
    """Registers nothing unless every row is valid."""
    if wrong := next((each for each in planned.rows if each.error), None):
        raise Invalid(NOT_IMPORTED(row=wrong.row, reason=wrong.error), row=wrong.row)
    for candidate in planned.rows:
        if candidate.outcome == NEW:
            try:
                actions.register(candidate.fields, caller)
                candidate.outcome = CREATED
            except Refusal as refusal:
                # Someone else took its name or URL after the plan was made.
                candidate.outcome, candidate.error = INVALID, refusal.message


def _judge(row: Row, urls: dict[str, str], rows_by_identity: dict[str, int]) -> Candidate:
    # A URL is not echoed until it is known to hold no password.
    candidate = Candidate(row.number, row["name"][:255], _narrow(row["role"][:255]).upper(), "", bool(row["apiKey"]))
    try:
        candidate.fields = _fields(row)
        name, endpoint = clean_name(row["name"]).lower(), actions.endpoint_of(candidate.fields)
        candidate.agent_url, candidate.read_only = endpoint.url, candidate.fields["read_only"]
        server_options.clean(candidate.fields, endpoint.role)
        for identity in (name, endpoint.url):
            if (first := rows_by_identity.setdefault(identity, row.number)) != row.number:
                raise Invalid(REPEATED(row=first))
        if urls.get(name) == endpoint.url:
            candidate.outcome = EXISTS
        elif name in urls or endpoint.url in urls.values():
            raise Invalid(servers.NAME_EXISTS() if name in urls else servers.URL_EXISTS())
    except Refusal as refusal:
        candidate.outcome, candidate.error = INVALID, refusal.message
    return candidate


def _fields(row: Row) -> dict[str, Any]:
    """A server is read only unless its row says otherwise."""
    fields: dict[str, Any] = {name: row[camel_case(name)] for name in _TEXTS}
    fields |= {name: _narrow(fields[name]) for name in ("role", "kind", "agent_url")}
    for name, (most, *_) in _TEXTS.items():
        if len(fields[name]) > most:
            raise Invalid(LONG_CELL(column=camel_case(name), most=most))
    fields |= {name: [row[camel_case(name)]] for name in _LISTS}
    fields |= {name: bool(row.boolean(camel_case(name))) for name in _SWITCHES}
    for name, (least, most) in server_options.OVERRIDES.items():
        if cell := _narrow(row[camel_case(name)]):
            whole = re.fullmatch(r"([0-9]{1,9})([.,]00?)?", cell)
            if not whole or not least <= int(whole[1]) <= most:
                raise Invalid(BAD_NUMBER(column=camel_case(name), least=least, most=most))
            fields[name] = int(whole[1])
    return fields | {"read_only": row.boolean("readOnly") is not False}


def _narrow(cell: str) -> str:
    """Chinese input methods type full-width letters, digits and colons."""
    return unicodedata.normalize("NFKC", cell)
