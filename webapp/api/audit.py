from marshmallow import fields

from db.app import to_json
from webapp.api.schemas import Schema, Time


class AuditEntrySchema(Schema):
    id = fields.String()
    ts = Time()
    user = fields.String()
    action = fields.String()
    target = fields.String()
    module = fields.String()
    result = fields.String()
    ip_address = fields.String()
    detail = fields.Function(
        lambda entry: to_json(entry["detail"]), metadata={"type": "string", "description": "A JSON object, as text"}
    )
