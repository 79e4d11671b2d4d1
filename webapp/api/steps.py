"""What a preview says will be sent."""

from collections.abc import Iterable
from typing import Any

from marshmallow import fields, validate

from actors.edits.plans import PlannedStep
from core.edits.changes import VERBS
from core.edits.wording import api_fields
from webapp.api.schemas import Schema


class PlannedStepSchema(Schema):
    server_name = fields.String(required=True)
    target = fields.String(required=True, metadata={"description": "The zone or scope"})
    verb = fields.String(required=True, validate=validate.OneOf(VERBS))
    old = fields.Dict()
    new = fields.Dict()


def described(server_name: str, steps: Iterable[PlannedStep]) -> list[dict[str, Any]]:
    return [
        {"server_name": server_name, "target": step.target, "verb": step.change.verb}
        | {side: row and api_fields(row) for side, row in vars(step.change).items()}
        for step in steps
        if step.change.old != step.change.new
    ]
