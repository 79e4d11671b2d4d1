"""Stored bulk changes and their rows."""

import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import RowMapping, Select, case, func, select, update

from core.bulk.outcomes import ACTIVE, APPLIED, CANCELLING, PLANNED, PROBLEMS, RUNNING, UNCHANGED, WAITING
from core.errors import NotFound
from core.messages import Phrase
from db.app import db, sql, to_json
from db.models.bulk import BulkChange, BulkRow
from db.models.servers import Server
from db.paging import Listing
from db.retention import delete_in_batches
from db.statements import one_row

NOT_FOUND = Phrase("bulk_change_not_found", "There is no such bulk change.")

_PIECE_ROWS = 5000
# An edit that is not there was dropped unsent. Its copy counts once it has been let go.
_HAS_NEWS = """r.result IN ('running', 'unknown') AND NOT EXISTS (
        SELECT FROM edits WHERE id = r.edit_id AND (status IN ('queued', 'running') OR status = r.result)
    ) AND NOT EXISTS (
        SELECT FROM edits WHERE copy_of = r.edit_id
            AND (status = 'running' OR status = 'queued' AND start_at IS NOT NULL))"""


def add(change: BulkChange, rows: Iterator[dict[str, Any]]) -> None:
    """`rows` have the columns of `BulkRow`, as JSON would."""
    db.session.add(change)
    db.session.flush()
    while piece := [{"bulk_id": change.id, **row} for row in islice(rows, _PIECE_ROWS)]:
        statement = "INSERT INTO bulk_rows SELECT * FROM json_populate_recordset(NULL::bulk_rows, %(rows)s)"
        sql(statement, rows=to_json(piece))


def lock(bulk_id: int, role: str) -> BulkChange:
    change = db.session.get(BulkChange, bulk_id, with_for_update={"key_share": True})
    if not change or change.role != role:
        raise NotFound(NOT_FOUND())
    return change


def needing_attention() -> list[tuple[int, str]]:
    """The ids and roles of those that are active, or have a row whose unknown outcome has been found out."""
    found = sql(
        f"""SELECT id, role FROM bulk_changes WHERE status IN %(active)s
        UNION SELECT id, role FROM bulk_changes JOIN bulk_rows r ON bulk_id = id WHERE {_HAS_NEWS} ORDER BY id""",
        active=ACTIVE,
    )
    return [(bulk_id, role) for bulk_id, role in found]


def is_cancelled(bulk_id: int | None) -> bool:
    return db.session.scalar(select(BulkChange.status).where(BulkChange.id == bulk_id)) in (CANCELLING, None)


def queue_rows(bulk_id: int) -> None:
    db.session.execute(
        update(BulkRow).where(BulkRow.bulk_id == bulk_id, BulkRow.plan.is_not(None)).values(result=WAITING)
    )


def end_waiting_rows(bulk_id: int, result: str) -> None:
    db.session.execute(
        update(BulkRow).where(BulkRow.bulk_id == bulk_id, BulkRow.result == WAITING).values(result=result)
    )


def rows_with_news(bulk_id: int) -> Sequence[BulkRow]:
    """Those whose edit has ended."""
    numbers = sql(f"SELECT number FROM bulk_rows r WHERE bulk_id = %(id)s AND {_HAS_NEWS}", id=bulk_id).scalars().all()
    return _rows(bulk_id, BulkRow.number.in_(numbers)) if numbers else []


def idle_servers(bulk_id: int) -> Sequence[uuid.UUID]:
    """Those for which rows are waiting, and none is running."""
    db.session.flush()
    idle = sql(
        """SELECT server_id FROM bulk_rows WHERE bulk_id = %(id)s AND result IN ('waiting', 'running')
        GROUP BY server_id HAVING bool_and(result = 'waiting')""",
        id=bulk_id,
    )
    return idle.scalars().all()


def waiting_rows(bulk_id: int, server_id: uuid.UUID, most: int) -> Sequence[BulkRow]:
    return _rows(bulk_id, BulkRow.result == WAITING, BulkRow.server_id == server_id, most=most)


def results_of(bulk_id: int, numbers: Collection[int]) -> dict[int, str | None]:
    found = select(BulkRow.number, BulkRow.result).where(BulkRow.bulk_id == bulk_id, BulkRow.number.in_(numbers))
    return {number: result for number, result in db.session.execute(found)}  # noqa: C416


def view() -> Select[Any]:
    counted = (
        select(BulkRow.result, func.count().label("rows"))
        .where(BulkRow.bulk_id == BulkChange.id, BulkRow.result.is_not(None))
        .group_by(BulkRow.result)
        .correlate(BulkChange)
        .subquery()
    )
    results = select(func.coalesce(func.jsonb_object_agg(counted.c.result, counted.c.rows), func.jsonb_build_object()))
    return select(*BulkChange.__table__.c, results.scalar_subquery().label("results"))


def get(bulk_id: int, roles: Collection[str]) -> RowMapping:
    wanted = view().where(BulkChange.id == bulk_id, BulkChange.role.in_(roles))
    return one_row(wanted, NOT_FOUND)


def listing(roles: Collection[str]) -> Listing:
    sorts: dict[str, list[Any]] = {"-createdAt": [BulkChange.created_at], "status": [BulkChange.status]}
    return Listing(view().where(BulkChange.role.in_(roles)), BulkChange.id, [BulkChange.username], sorts)


def row_listing(bulk_id: int, verdict: str | None = None, result: str | None = None) -> Listing:
    """By default, what needs a look comes first and what is unchanged last."""
    row = BulkRow
    urgency = case(
        (row.result.not_in((APPLIED, WAITING, RUNNING)), 0),
        (row.verdict.in_(PROBLEMS), 1),
        (row.verdict != UNCHANGED, 2),
        (row.message.is_not(None), 3),
        else_=4,
    )
    chosen = [column == value for column, value in ((row.verdict, verdict), (row.result, result)) if value]
    return Listing(
        select(*row.__table__.c, Server.name.label("server_name"))
        .outerjoin_from(row, Server, Server.id == row.server_id)
        .where(row.bulk_id == bulk_id),
        row.number,
        searched=[row.subject, row.target],
        sorts={"attention": [urgency], "row": [row.number]},
        keys=select(row.number).where(row.bulk_id == bulk_id, *chosen),
    )


def delete_old(dry_runs_before: datetime, ended_before: datetime | None, stop: Callable[[], bool]) -> None:
    """One to a transaction, since each takes its rows with it."""
    is_old = (BulkChange.status == PLANNED) & (BulkChange.created_at < dry_runs_before)
    if ended_before:
        is_old |= BulkChange.finished_at < ended_before
    delete_in_batches(BulkChange.__table__, is_old, rows=1, stop=stop)


def _rows(bulk_id: int, *conditions: Any, most: int | None = None) -> Sequence[BulkRow]:
    wanted = select(BulkRow).where(BulkRow.bulk_id == bulk_id, *conditions).order_by(BulkRow.number).limit(most)
    return db.session.scalars(wanted).all()
