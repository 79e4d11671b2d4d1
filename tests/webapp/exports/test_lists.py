import io
import socket
from urllib.parse import urlsplit

import openpyxl
import pytest
from flask import g
from marshmallow import fields

from core.errors import Forbidden, Invalid, TooManyAttempts
from core.spreadsheets import Column, read_csv
from db.app import sql, transaction
from db.models.accounts import User
from db.paging import Page
from scripts.fleet import Record
from tests.support.audit import entries
from webapp.api.schemas import Schema
from webapp.exports import lists
from webapp.exports.lists import exportable

TEXTS = ["=1+1", "@SUM(A1)", "-2+3", "'=quoted", "a;=b", '北京, "机房"', "<r><t>markup</t></r>", "007"]


def records_path(api, fleet, records):
    agent = fleet.add_dns("dc1")
    agent.put_zone("corp.test", records)
    api.synced(agent)
    return f"/api/dns/zones/{api.zone('corp.test')['id']}/records"


def download(api, path, **query):
    response = api.send("GET", path, params=query)
    assert response.status_code == 200, response.text
    return response


def test_both_formats_give_text_back_as_it_is(api, fleet):
    path = records_path(api, fleet, [Record(f"note{number}", "TXT", text) for number, text in enumerate(TEXTS)])

    response = download(api, path, format=" CSV", q="note")
    assert response.content.startswith(b"\xef\xbb\xbfid,")
    assert response.headers["Content-Disposition"].startswith("attachment; filename=records-")
    assert ",'=1+1," in response.text
    assert [row["value"] for row in read_csv(response.content, [Column("value")]).rows] == TEXTS

    header, *rows = openpyxl.load_workbook(io.BytesIO(download(api, path, format="xlsx", q="note").content)).active
    place = [cell.value for cell in header].index("value")
    assert [(row[place].value, row[place].data_type) for row in rows] == [(text, "s") for text in TEXTS]


def test_an_export_has_every_page_of_the_filtered_and_sorted_list(api, fleet):
    names = [f"{kind}{number:04}" for kind in ("pc", "tv") for number in range(2100)]
    path = records_path(api, fleet, [Record(name, "TXT", "x") for name in names])
    file = download(api, path, format="csv", q="pc", sort="-name", page=3, pageSize=5).content
    assert [row["name"] for row in read_csv(file, [Column("name")]).rows] == names[:2100][::-1]


def test_an_export_is_audited(api, fleet):
    path = records_path(api, fleet, [Record(name, "TXT", "x") for name in ("pc1", "pc2", "tv")])
    download(api, path, format="xlsx", q="pc")
    (entry,) = entries(api, action="Exported list")
    assert (entry["user"], entry["module"], entry["target"]) == ("admin", "DNS", f"GET {path}")
    assert entry["detail"] == {"query": "format=xlsx&q=pc", "rows": 2}


def test_a_client_that_does_not_read_holds_no_transaction(api, fleet):
    path = records_path(api, fleet, [Record(f"n{number}", "TXT", "x" * 4000) for number in range(3000)])
    address = urlsplit(api.url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as client:
        client.sendall(
            f"GET {path}?format=csv HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {api.token}\r\n\r\n".encode()
        )
        assert client.recv(12) == b"HTTP/1.1 200"
        with transaction():
            held = sql("SELECT count(*) FROM pg_locks WHERE relation = 'records'::regclass").scalar()
    assert held == 0


def test_every_list_documents_and_answers_both_formats(api):
    operations = {path: item["get"] for path, item in api.get("/api/openapi.json")["paths"].items() if "get" in item}
    exported = {
        path: operation
        for path, operation in operations.items()
        if "text/csv" in operation["responses"].get("200", {}).get("content", {})
    }
    assert {"/api/servers", "/api/dns/zones", "/api/dhcp/scopes"} <= exported.keys()
    for path, operation in exported.items():
        assert "application/json" in operation["responses"]["200"]["content"]
        if "{" not in path and not any(parameter.get("required") for parameter in operation["parameters"]):
            assert download(api, path, format="csv").headers["Content-Type"] == "text/csv; charset=utf-8"
            assert download(api, path, format="xlsx").content.startswith(b"PK")
    assert api.refusal("GET", "/api/servers?format=pdf") == (400, "invalid_request")
    assert api.refusal("GET", "/api/servers?format=csv&sort=colour") == (400, "invalid_request")


class NumberSchema(Schema):
    number = fields.Integer()


@pytest.fixture
def export(app, database, monkeypatch):
    """Exports a list of `total` numbers whose view builds its own pages."""

    def run(total, format, permissions=("export.manage",)):
        def view(paging):
            numbers = range(total)[(paging.page - 1) * paging.page_size :][: paging.page_size]
            return Page([{"number": number} for number in numbers], total, paging.page, paging.page_size)

        monkeypatch.setattr(User, "permissions", frozenset(permissions))
        with app.test_request_context():
            g.user = User(username="noc")
            with exportable(view, NumberSchema())(format=format) as response:
                return b"".join(response.response)

    return run


def test_a_view_that_builds_its_own_rows_is_exported_page_by_page(export):
    assert export(2001, "csv").decode("utf-8-sig").split() == ["number", *map(str, range(2001))]


def test_more_rows_than_a_sheet_holds_are_refused(export):
    with pytest.raises(Invalid) as refusal:
        export(2**20, "xlsx")
    assert refusal.value.message.params == {"most": 1_048_575, "rows": 1_048_576}


def test_an_export_needs_its_own_permission(export):
    with pytest.raises(Forbidden):
        export(1, "csv", permissions=["dns.read"])


def test_an_export_that_gets_no_turn_is_refused_and_a_failed_one_gives_its_turn_back(export, monkeypatch):
    monkeypatch.setattr(lists, "_LONGEST_WAIT_SECONDS", 0.01)
    with lists._writing:
        with pytest.raises(Invalid):
            export(2**20, "xlsx")
        assert export(1, "csv")
        with lists._writing, pytest.raises(TooManyAttempts) as refusal:
            export(1, "csv")
    assert (refusal.value.status, refusal.value.message.code) == (429, "export_busy")
