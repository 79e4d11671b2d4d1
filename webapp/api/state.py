"""The whole snapshot in one reply."""

import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

import msgspec
from flask import Response, send_file
from marshmallow import fields
from sqlalchemy import Select

from db import audit, dhcp, dns, servers, state
from webapp.access import ANY_USER, current_user, requires
from webapp.api.audit import AuditEntrySchema
from webapp.api.base import Blueprint
from webapp.api.dhcp import ExclusionSchema, LeaseSchema, ReservationSchema, ScopeSchema
from webapp.api.dns import RecordSchema, ZoneSchema
from webapp.api.schemas import Schema
from webapp.api.servers import ServerSchema

blueprint = Blueprint("state", "The whole snapshot")


class Section(NamedTuple):
    """A section with a `bulk_order` is large, and is turned into JSON by PostgreSQL."""

    permission: str
    schema: type[Schema]
    view: Callable[[], Select[Any]]
    bulk_order: tuple[str, ...] = ()


SECTIONS = {
    "servers": Section("servers.read", ServerSchema, lambda: servers.listing().rows()),
    "zones": Section("dns.read", ZoneSchema, lambda: dns.zone_view().order_by("name", "id")),
    "records": Section("dns.read", RecordSchema, dns.record_view, ("name", "type", "value")),
    "scopes": Section("dhcp.read", ScopeSchema, lambda: dhcp.scope_listing().rows()),
    "exclusions": Section("dhcp.read", ExclusionSchema, dhcp.exclusion_view, ("start_ip", "id")),
    "leases": Section("dhcp.read", LeaseSchema, dhcp.lease_view, ("ip", "id")),
    "reservations": Section("dhcp.read", ReservationSchema, dhcp.reservation_view, ("ip", "id")),
    "audit": Section("audit.read", AuditEntrySchema, lambda: audit.newest(500)),
}

StateSchema = Schema.from_dict(
    {name: fields.List(fields.Nested(each.schema), required=True, allow_none=True) for name, each in SECTIONS.items()},
    name="State",
)


@blueprint.get("/state")
@requires(ANY_USER)
@blueprint.response(200, StateSchema)
def get_state() -> Response:
    """Everything, as of one moment. A section that the user may not read is null"""
    # Through a file, so that a slow client holds neither memory nor a database connection.
    spool = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    _write_state(spool, current_user().permissions)
    length = spool.tell()
    spool.seek(0)
    response = send_file(spool, mimetype="application/json")
    response.content_length = length
    return response


def _write_state(spool: IO[bytes], permissions: frozenset[str]) -> None:
    for position, (name, section) in enumerate(SECTIONS.items()):
        spool.write(f'{"," if position else "{"}"{name}":'.encode())
        if not permissions & {section.permission, "dashboard.read"}:
            spool.write(b"null")
            continue
        spool.write(b"[")
        for count, piece in enumerate(_pieces(section)):
            spool.writelines((b"," if count else b"", piece))
        spool.write(b"]")
    spool.write(b"}")


def _pieces(section: Section) -> Iterator[bytes]:
    schema = section.schema()
    if not section.bulk_order:
        return (msgspec.json.encode(schema.dump(rows, many=True))[1:-1] for rows in state.pieces(section.view()))
    names = {name: str(field.data_key) for name, field in schema.dump_fields.items()}
    as_text = {name for name, field in schema.dump_fields.items() if isinstance(field, fields.String)}
    return state.json_pieces(section.view(), names, as_text, section.bulk_order)
