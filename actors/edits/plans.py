"""What an edit would send, and whether the server may and can take it."""

import uuid
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from actors.sources import connect
from actors.sources.base import Source
from core.dns import Record
from core.edits import conflicts
from core.edits.changes import Abilities, Change
from core.errors import Conflict, Invalid, NotFound
from core.messages import Message, Phrase
from core.rows import Description, Row
from db import servers, surroundings
from db.models.servers import Server
from db.surroundings import Held, Place

R = TypeVar("R", bound=Row)
# Gives the rows that bear on a change: those that are `stored`, or those that earlier plans would leave.
Around = Callable[[uuid.UUID, int | None, Change], list[Row]]

READ_ONLY = Phrase("server_read_only", "{server} is read-only in Netledger, so nothing was sent.")
WRONG_ROLE = Phrase("edit.wrong_role", "Choose a {role} server.")
NOT_ABLE = Phrase("unsupported_edit", "This kind of server cannot make that change through Netledger.")
OBJECTION = Phrase("unsupported_edit.objection", "{reason}")
NO_APEX = Phrase("unsupported_edit.apex", "A modern agent cannot change records at the zone's own name (@).")
NO_TTL = Phrase("unsupported_edit.ttl", "A legacy agent cannot set a TTL.")
WRONG_TYPE = Phrase(
    "unsupported_record_type", "This server cannot do that safely to {type} records, only to these types: {types}."
)
ZONES_OWN = Phrase("unsupported_record_type.own", "A zone's SOA record and its own NS records are set on the server.")


class PlannedStep(NamedTuple):
    """`target` is the zone or scope as its server calls it. A new one has no id yet."""

    target: str
    target_id: int | None
    change: Change
    side_effect: bool = False


@dataclass(frozen=True)
class Plan:
    """The first step is what was asked for; if it changes nothing, it is only confirmed.

    Steps that follow one another in a target share their reads, so no two of them may be about one row. `copy` is
    the plan for the failover partner, which runs if this one succeeds. `undoes` is an entry of the change feed.
    """

    server: Server
    action: str
    steps: tuple[PlannedStep, ...]
    warnings: tuple[Message, ...] = ()
    copy: "Plan | None" = None
    undoes: int | None = None

    @property
    def changes_nothing(self) -> bool:
        return all(step.change.old == step.change.new for step in self.steps)


def abilities_of(server: Server) -> Abilities:
    """None at all while the server is read-only."""
    with closing(connect(server.keyless_endpoint)) as source:
        return Abilities() if server.read_only else source.abilities


def stored(server_id: uuid.UUID, target_id: int | None, change: Change) -> list[Row]:
    return [held.row for held in surroundings.around(server_id, target_id, change)]


def plan_change(server: Server, target: str, target_id: int | None, change: Change, around: Around = stored) -> Plan:
    """One change with no side effects, checked against the snapshot."""
    with closing(connect(server.keyless_endpoint)) as source:
        require_able(server, source, target, change)
        conflicts.check(change, around(server.id, target_id, change), source.abilities)
    return Plan(server, change.action, (PlannedStep(target, target_id, change),))


def require_able(server: Server, source: Source, target: str, change: Change) -> None:
    if server.read_only:
        raise Conflict(READ_ONLY(server=server.name))
    if change.old == change.new:
        return
    abilities, row = source.abilities, change.row
    if change.action not in abilities.actions:
        raise Invalid(OBJECTION(reason=abilities.limit) if abilities.limit else NOT_ABLE())
    if isinstance(row, Record):
        if row.type == "SOA" or (row.type, row.name) == ("NS", "@"):
            raise Invalid(ZONES_OWN(), field="type")
        if row.type not in (types := abilities.record_types.get(change.verb, ())):
            raise Invalid(WRONG_TYPE(type=row.type[:20], types=", ".join(types)), field="type")
        if row.name == "@" and not abilities.edits_apex:
            raise Invalid(NO_APEX(), field="name")
        if change.old and change.new and change.old.identity() == row.identity() and not abilities.sets_ttl:
            raise Invalid(NO_TTL(), field="ttl")
    if reason := source.objection(target, change):
        raise Invalid(OBJECTION(reason=reason))


def as_seen(kind: type[R], row_id: int, version: str | None, missing: Phrase) -> tuple[Server, Place, R]:
    """The row that a user means, if it is still the version that they saw. A zone's or scope's id is its target's."""
    held: Held[R] | None
    if issubclass(kind, Description):
        held = next(iter(surroundings.in_target(kind, row_id)), None)
    else:
        held = surroundings.by_id(kind, row_id)
    # A record whose value has changed is another row, and a page that shows the old one must learn the new value.
    known = (held.target_id, held.row) if held else surroundings.last_known(kind, row_id) if version else None
    if known is None or (not held and issubclass(kind, Description)) or not (place := surroundings.place(known[0])):
        raise NotFound(missing())
    row = known[1]
    if held is None or version not in (None, held.version):
        raise conflicts.stale(row, stored(place.server_id, place.id, Change(row, None)))
    return servers.get(place.server_id), place, row


def server_for_new_target(server_id: uuid.UUID | None, role: str, invalid: Phrase) -> Server:
    """`invalid` takes the `reason`, and gives the refusal its code."""
    if server_id is None or (server := servers.get(server_id)).role != role:
        raise Invalid(invalid(reason=WRONG_ROLE(role=role)), field="serverId")
    return server
