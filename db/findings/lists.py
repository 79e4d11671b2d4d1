"""Reading and dismissing findings. Every function takes the kinds that its caller may see."""

import uuid
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, RowMapping, Select, Text, cast, func, literal_column, select, update

from core.findings import DISMISSED, OPEN
from core.messages import Phrase
from core.times import now
from db import audit, events
from db.app import db
from db.audit import Caller
from db.findings.passes import WHOLE_PASS
from db.findings.working import is_trusted
from db.models.findings import Finding
from db.models.snapshots import Target
from db.paging import Listing
from db.statements import one_row

NOT_FOUND = Phrase("finding_not_found", "There is no such finding. It may have cleared.")
UPDATED = Phrase("event.findings_updated", "The findings were updated")

_STATES = {OPEN: Finding.dismissed_at.is_(None), DISMISSED: Finding.dismissed_at.is_not(None)}
_WITNESSES = "FROM targets JOIN servers ON servers.id = targets.server_id WHERE targets.id = ANY(findings.witnesses)"
# Worked out, so that a refresh which changes nothing rewrites no finding. The last pass saw no later read.
_LAST_SEEN = f"""greatest(findings.first_seen, least((SELECT min(read_at) {_WITNESSES}),
    (SELECT checked_at FROM finding_checks WHERE name = '{WHOLE_PASS}')))"""
_EVIDENCE = """(SELECT jsonb_agg(clue || jsonb_build_object('target', t.key, 'role', s.role, 'server_id', s.id,
        'server_name', s.name, 'read_at', t.read_at) ORDER BY position)
    FROM jsonb_array_elements(findings.evidence) WITH ORDINALITY clues (clue, position)
    LEFT JOIN targets t ON t.id = (clue ->> 'target_id')::bigint LEFT JOIN servers s ON s.id = t.server_id)"""


class Count(NamedTuple):
    open: int = 0
    dismissed: int = 0


def view(kinds: Collection[str]) -> Select[Any]:
    own = Finding.__table__.c["id", "kind", "network", "subject", "address", "other", "dismissed_at", "dismissed_by"]
    return select(
        *own,
        Finding.first_seen.label("first_seen_at"),
        Finding.raised_at,
        literal_column(_LAST_SEEN).label("last_seen_at"),
        literal_column(f"(SELECT NOT bool_and({is_trusted()}) {_WITNESSES})").label("stale"),
        literal_column(_EVIDENCE).label("evidence"),
    ).where(_is_shown(kinds))


def listing(
    kinds: Collection[str],
    state: str = OPEN,
    kind: str | None = None,
    network: str = "",
    server_id: uuid.UUID | None = None,
) -> Listing:
    of_server = func.array(select(Target.id).where(Target.server_id == server_id).scalar_subquery())
    return Listing(
        view(kinds).where(
            *([_STATES[state]] if state in _STATES else []),
            *([Finding.kind == kind] if kind else []),
            *([Finding.network == network] if network else []),
            *([Finding.witnesses.overlap(of_server)] if server_id else []),
        ),
        Finding.id,
        searched=[
            Finding.subject,
            Finding.other,
            cast(func.jsonb_path_query_array(Finding.evidence, literal_column("'$[*].detail'")), Text),
        ],
        sorts={
            "-firstSeenAt": [Finding.first_seen],
            "kind": [Finding.kind, Finding.address, Finding.subject],
            "subject": [Finding.address, Finding.subject],
        },
    )


def counts(kinds: Collection[str]) -> dict[str, Count]:
    """By kind. One without findings is left out."""
    query = select(Finding.kind, *(func.count().filter(is_so) for is_so in _STATES.values()))
    rows = db.session.execute(query.where(_is_shown(kinds)).group_by(Finding.kind))
    return {kind: Count(*numbers) for kind, *numbers in rows}


def get(kinds: Collection[str], finding_id: uuid.UUID) -> RowMapping:
    return one_row(view(kinds).where(Finding.id == finding_id), NOT_FOUND)


def set_dismissed(kinds: Collection[str], finding_id: uuid.UUID, caller: Caller, *, dismissed: bool) -> RowMapping:
    """For all users. Asking for what is so already changes nothing."""
    is_otherwise = _STATES[OPEN if dismissed else DISMISSED]
    change = update(Finding).where(Finding.id == finding_id, _is_shown(kinds), is_otherwise)
    values = {"dismissed_at": now() if dismissed else None, "dismissed_by": caller.username if dismissed else None}
    if kind := db.session.scalar(change.values(values).returning(Finding.kind)):
        action = "Dismissed finding" if dismissed else "Restored finding"
        audit.record(caller, "System", action, str(finding_id), kind=kind)
        emit_updated()
    return get(kinds, finding_id)


def emit_updated() -> None:
    """It goes to every user, so it says nothing of what changed."""
    events.emit("findings.updated", "success", UPDATED())


def _is_shown(kinds: Collection[str]) -> ColumnElement[bool]:
    return Finding.raised_at.is_not(None) & Finding.kind.in_(kinds)
