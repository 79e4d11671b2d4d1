"""Which changes were made through Netledger, and by whom."""

from typing import Any

from sqlalchemy import ColumnElement, FromClause, and_, case, func, literal, or_, select

from db.models.changes import LoggedChange
from db.models.edits import Edit, Step


def author_of_change() -> FromClause:
    """To join laterally. An edit notes the reads that showed its effects, but one read may show others' changes too."""
    entry = LoggedChange
    same_read = or_(Step.new_since == entry.read_at, Step.old_until == entry.read_at)

    def same_row(*, by_value: bool) -> ColumnElement[bool]:
        asked = [_which(row, by_value) for row in (Step.old, Step.new)]
        return or_(*(_which(row, by_value).in_(asked) for row in (entry.before, entry.after)))

    # A server may store a value in another spelling, of which the edit then warns.
    respelled = and_(func.jsonb_array_length(Edit.warnings) > 0, entry.after.is_not(None), same_row(by_value=False))
    return (
        select(Edit.id.label("edit_id"), Edit.username.label("user"))
        .join(Step)
        .where(same_read, Step.target_id == entry.target_id, Step.sent_at.is_not(None))
        .where(or_(same_row(by_value=True), respelled))
        .order_by(Step.sent_at.desc())
        .limit(1)
        .correlate(entry)
        .lateral()
    )


def _which(row: Any, by_value: bool) -> ColumnElement[str]:
    """Which row of its target it is. A reservation and the lease that comes and goes with it count as one."""

    def field(name: str) -> Any:
        return row.op("->>")(literal(name))

    value = func.rtrim(field("value"), ".") if by_value else literal("")
    record = func.lower(func.concat_ws(" ", field("name"), field("type"), value))
    return case(
        (field("ttl").is_not(None), record),
        (row.is_not(None), func.coalesce(field("ip"), field("start_ip"), "")),
    )
