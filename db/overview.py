"""The whole snapshot at a glance."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, RowMapping, Select, case, func, select

from core.config import config
from core.servers import DNS
from db.app import db
from db.models.servers import Server
from db.models.snapshots import Target
from db.views import held

# A snapshot is stale once two scheduled refreshes in a row have passed it by.
_MISSED_REFRESHES = 2
_PRESENT = Target.removed_at.is_(None)


class Holdings(NamedTuple):
    """What one server holds. `oldest` is the earliest of its targets' last successful reads."""

    targets: int = 0
    failed: int = 0
    stale: int = 0
    oldest: datetime | None = None
    records: int = 0
    leases: int = 0
    reservations: int = 0


def holdings() -> dict[uuid.UUID, Holdings]:
    """By server. One that holds nothing is left out."""
    query = select(
        Target.server_id,
        func.count(),
        func.count(Target.error),
        func.count().filter(Target.error.is_(None), is_stale()),
        func.min(Target.read_at),
        *(func.sum(held(kind)) for kind in ("records", "leases", "reservations")),
    )
    rows = db.session.execute(query.join(Server).where(_PRESENT).group_by(Target.server_id))
    return {row[0]: Holdings._make(row[1:]) for row in rows}


def failed(view: Select[Any], most: int) -> Sequence[RowMapping]:
    """Zones or scopes whose last read failed, the oldest snapshot first."""
    troubled = view.where(Target.error.is_not(None), ~Server.paused).order_by(Target.read_at.nulls_first(), Target.id)
    return db.session.execute(troubled.limit(most)).mappings().all()


def is_stale() -> ColumnElement[bool]:
    return Target.read_at < func.now() - stale_after()


def stale_after() -> ColumnElement[Any]:
    """Null for a server that is not refreshed on a schedule."""
    minute = timedelta(minutes=1)
    of_role = case((Server.role == DNS, config().dns_interval // minute), else_=config().dhcp_interval // minute)
    minutes = func.nullif(func.coalesce(Server.refresh_interval_minutes, of_role), 0)
    return func.make_interval(0, 0, 0, 0, 0, minutes * _MISSED_REFRESHES)
