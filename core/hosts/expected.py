"""A region's list of the hosts that it should have."""

from collections.abc import Iterable
from typing import NamedTuple

from core.addresses import as_address
from core.errors import Invalid
from core.hosts.rows import os_type
from core.messages import Phrase
from core.spreadsheets import Column, read_csv

MOST_EXPECTED = 50_000
LONGEST_TEXT = 255

BAD_ADDRESS = Phrase("invalid_host.address", 'Row {row}: "{value}" is not an IP address, such as 192.0.2.10.')
TOO_LONG = Phrase("invalid_host.length", "Row {row} has a value of more than {most} characters.")
LISTED_TWICE = Phrase("invalid_host.repeated", "Rows {first} and {row} both list {address}, but differ. Keep one.")
NO_HOSTS = Phrase("invalid_host.none", "The file lists no host, so the region's list was left as it is.")

_COLUMNS = (
    Column("ip", required=True, aliases=("ip_addr", "ip address", "address", "IP地址", "内网IP")),
    Column("name", aliases=("hostname", "主机名", "名称")),
    Column("osType", aliases=("os", "operating system", "操作系统")),
    Column("organization", aliases=("organisation", "组织")),
)


class Expected(NamedTuple):
    address: str
    name: str = ""
    os_type: str = ""
    organization: str = ""


def clean(rows: Iterable[tuple[int, Expected]]) -> list[Expected]:
    """Takes each entry with its row number. Equal entries become one."""
    hosts: dict[str, tuple[int, Expected]] = {}
    for number, given in rows:
        if not (address := as_address(given.address.strip())):
            raise Invalid(BAD_ADDRESS(row=number, value=given.address[:50]), row=number)
        if max(map(len, given)) > LONGEST_TEXT:
            raise Invalid(TOO_LONG(row=number, most=LONGEST_TEXT), row=number)
        name, organization = " ".join(given.name.split()), " ".join(given.organization.split())
        host = Expected(address, name, os_type(given.os_type), organization)
        first, earlier = hosts.setdefault(address, (number, host))
        if earlier != host:
            raise Invalid(LISTED_TWICE(first=first, row=number, address=address), row=number)
    return [host for _, host in hosts.values()]


def from_csv(data: bytes) -> list[Expected]:
    if not (rows := read_csv(data, _COLUMNS, MOST_EXPECTED).rows):
        raise Invalid(NO_HOSTS())
    return clean((row.number, Expected(*(row[column.name] for column in _COLUMNS))) for row in rows)
