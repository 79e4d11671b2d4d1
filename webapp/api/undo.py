from typing import Any

from marshmallow import fields

from actors.edits.undo import undo, version_of
from core.servers import DHCP, DNS
from webapp.access import requires
from webapp.api.base import Blueprint
from webapp.api.edits import DoneSchema, done, perform
from webapp.api.schemas import Schema, Sentence, Text
from webapp.api.steps import PlannedStepSchema, described

blueprint = Blueprint("undo", "Undoing an entry of the change feed")


class UndoSchema(Schema):
    version = Text(metadata={"description": "Of the preview. If undoing would now do something else, it is refused"})
    steps = fields.List(fields.Nested(PlannedStepSchema), dump_only=True)
    warnings = fields.List(Sentence(), dump_only=True, metadata={"description": "What cannot come back"})


def preview(change_id: int, subject: str) -> dict[str, Any]:
    plan = undo(change_id, [f"{subject}.read"])
    steps = [step for each in (plan, plan.copy) if each for step in described(each.server.name, each.steps)]
    return {"version": version_of(plan), "steps": steps, "warnings": plan.warnings}


def _add_routes(subject: str) -> None:
    path = f"/{subject}/changes/<row:change_id>/undo"

    @blueprint.get(path, endpoint=f"preview_{subject}")
    @requires(f"{subject}.manage")
    @blueprint.response(200, UndoSchema)
    def preview_undo(change_id: int) -> dict[str, Any]:
        """What undoing a change would send, and what cannot come back"""
        return preview(change_id, subject)

    @blueprint.post(path, endpoint=f"undo_{subject}")
    @requires(f"{subject}.manage")
    @blueprint.arguments(UndoSchema)
    @blueprint.response(200, DoneSchema)
    def undo_change(given: dict[str, str], change_id: int) -> dict[str, Any]:
        """Undo a change, unless its row has changed since"""
        return done(*perform(undo, change_id, [f"{subject}.read"], given.get("version")))


for _role in (DNS, DHCP):
    _add_routes(_role.lower())
