"""How a record will differ from what a plan asks for, because of how its server writes it."""

from actors.edits.plans import Plan
from core.dns import Record, Zone
from core.edits.records import DEFAULT_TTL
from core.messages import Message, Phrase
from core.servers import AGENT
from db import surroundings

DEFAULT_TTL_USED = Phrase("edit.default_ttl", "This agent cannot set the TTL {ttl}. The record gets the default TTL.")
STATIC = Phrase(
    "edit.static",
    "If a host had registered this record itself, it returns as a static one: it will not be scavenged, "
    "and the host may be unable to update it.",
)


def ttl_caveats(plan: Plan) -> list[Message]:
    if (record := _written_by_agent(plan)) and record.ttl != DEFAULT_TTL and (plan.server.legacy or record.ttl == 0):
        return [DEFAULT_TTL_USED(ttl=record.ttl)]
    return []


def dynamic_caveats(plan: Plan) -> list[Message]:
    """Agents do not tell which records are dynamic, so any in a zone that takes updates may have been.

    A legacy agent does not tell that of a zone either.
    """
    zones = surroundings.in_target(Zone, plan.steps[0].target_id or 0) if _written_by_agent(plan) else []
    return [STATIC() for held in zones if plan.server.legacy or held.row.dynamic_update != "None"]


def _written_by_agent(plan: Plan) -> Record | None:
    change = plan.steps[0].change
    is_written = plan.server.kind == AGENT and change.new != change.old
    return change.new if is_written and isinstance(change.new, Record) else None
