from flask import request
from marshmallow import fields, validate

from actors import server_import
from actors.server_import import CREATED, EXISTS, INVALID, NEW, Plan
from webapp.access import caller, requires
from webapp.api.base import CSV_BODY, Blueprint
from webapp.api.schemas import Schema, Sentence

blueprint = Blueprint("server_import", "Registering servers from a CSV file")


class ImportQuery(Schema):
    dry_run = fields.Boolean(load_default=False, metadata={"description": "Only say what each row would do"})


class ImportedServerSchema(Schema):
    row = fields.Integer(required=True)
    name = fields.String()
    role = fields.String()
    agent_url = fields.String()
    has_api_key = fields.Boolean()
    read_only = fields.Boolean()
    outcome = fields.String(required=True, validate=validate.OneOf([NEW, EXISTS, INVALID, CREATED]))
    error = Sentence()


class ServerImportSchema(Schema):
    rows = fields.List(fields.Nested(ImportedServerSchema), required=True)
    ignored_columns = fields.List(fields.String(), required=True)


@blueprint.post("/servers/import")
@requires("servers.manage")
@blueprint.doc(requestBody=CSV_BODY)
@blueprint.arguments(ImportQuery, location="query", as_kwargs=True)
@blueprint.response(200, ServerImportSchema)
def import_servers(dry_run: bool) -> Plan:
    """Register the servers of a CSV file, without calling them. One invalid row refuses the whole file"""
    planned = server_import.plan(request.get_data())
    if not dry_run:
        server_import.carry_out(planned, caller())
    return planned
