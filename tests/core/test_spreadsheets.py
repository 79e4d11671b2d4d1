import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Invalid
from core.formulas import guard
from core.spreadsheets import LARGEST_FILE, Column, read_csv
from webapp.exports.writers import write_csv

COLUMNS = [Column("ipAddress", required=True, aliases=("ip", "地址")), Column("name")]
CLEAN = "ipAddress,name\n10.0.0.1,财务\n10.0.0.2,web\n"


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("\ufeff" + CLEAN.replace(",", "\t")).encode("utf-16-be"),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ,", "，")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,\n", ",,\n")),
        "sep=:\r\n" + CLEAN.replace(",", ":"),
        "Hosts; spring,\n\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "#TYPE System.Object\n" + CLEAN,
        CLEAN.replace("ipAddress,name", ' "IP address", NAME '),
        CLEAN.replace("ipAddress", "地址"),
        CLEAN.replace("财务\n", "财务\nipAddress,name\n"),
        "name,notes,ip\n财务,,10.0.0.1\nweb,old,10.0.0.2",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(data):
    rows = read_csv(data, COLUMNS).rows
    assert [(row["ipAddress"], row["name"]) for row in rows] == [("10.0.0.1", "财务"), ("10.0.0.2", "web")]


def test_rows_have_the_numbers_that_a_spreadsheet_shows():
    table = read_csv('sep=,\nTitle\nip,colour\n\n1,"two\nlines"\n2\n', COLUMNS)
    assert [(row.number, row.cells) for row in table.rows] == [(4, {"ipAddress": "1"}), (5, {"ipAddress": "2"})]
    assert (table.columns, table.ignored) == (["ipAddress"], ["colour"])


@pytest.mark.parametrize(
    ("data", "reason", "row"),
    [
        ("", "header", None),
        ("name\nweb\n", "header", None),
        ("ip,IP Address\n1,2\n", "repeated", None),
        ("ip,name\n1,a\n2,b,c\n", "cells", 3),
        ('ip,name\n1,"a\n2,b\n', "quotes", 2),
        ("ip,name\n1,Müller\n".encode("cp1252"), "encoding", 2),
        ("ip,name\n1,Größe\n".encode("cp1252"), "encoding", 2),
        ("ip,name\n1,\0\n", "encoding", 2),
        ("ip,name\n1,\ud800\n", "encoding", 2),
        (b"PK\x03\x04", "workbook", None),
        ("ip\n1\n2\n3\n4\n", "rows", None),
        ("ip\n1" + "," * 600, "columns", 2),
        pytest.param("ip\n1" + "," * 10**6, "columns", 2, id="wide"),
        pytest.param(b" " * (LARGEST_FILE + 1), "size", None, id="large"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_row(data, reason, row):
    with pytest.raises(Invalid) as refusal:
        read_csv(data, COLUMNS, most_rows=3)
    assert (refusal.value.message.code, refusal.value.message.params.get("row")) == (f"invalid_csv.{reason}", row)


def test_yes_and_no_as_people_write_them():
    *rows, doubtful = read_csv("ip,name\n1,TRUE\n2,否\n3,\n4,maybe", COLUMNS).rows
    assert [row.boolean("name") for row in rows] == [True, False, None]
    with pytest.raises(Invalid):
        doubtful.boolean("name")


@given(st.text(" '\"=+-@＝;,\t\r\na北", max_size=12))
def test_an_exported_cell_starts_no_formula_and_is_read_back_unchanged(text):
    assert not any(part.lstrip(' "').startswith(tuple("=+-@＝")) for part in guard(text).split(";"))
    file = io.BytesIO()
    write_csv(file, ["id", "text"], [[1, text]])
    (row,) = read_csv(file.getvalue(), [Column("id"), Column("text", trimmed=False)]).rows
    assert row["text"] == text
