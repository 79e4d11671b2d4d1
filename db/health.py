"""Which server is due for an automatic health check."""

from datetime import timedelta

from sqlalchemy import exists, func, or_, select

from core.settings import Settings
from core.times import EPOCH, now
from db.app import db
from db.models.servers import Server
from db.models.tasks import Hold, Lane
from db.statements import lock_subject

_LEASE_MARGIN = timedelta(seconds=10)


def claim_next(limits: Settings) -> Server | None:
    """Lease the server that has waited longest, unless the workers together are checking as many as they may."""
    interval = timedelta(minutes=limits.agent_health_check_interval_minutes)
    is_leased = Server.checking_until > now()
    due = select(Server).where(
        Server.deleted_at.is_(None),
        ~Server.paused,
        # All fall due on the interval's boundary, which makes a round. A new one was tested as it was added.
        Server.last_checked < now() - (now() - EPOCH) % interval,
        Server.created_at < now() - interval,
        or_(Server.checking_until.is_(None), ~is_leased),
        # A legacy agent answers one call at a time, so a busy one would look dead.
        ~exists().where(Hold.resource == Server.id),
        ~exists().where(Lane.resource == Server.id),
    )
    if not db.session.scalar(select(due.exists())):
        return None
    lock_subject("health")
    if db.session.execute(select(func.count()).where(is_leased)).scalar_one() >= limits.agent_health_check_concurrency:
        return None
    # One whose last check never ended goes last, so that it cannot keep the others waiting.
    due = due.order_by(Server.checking_until.nulls_first(), Server.last_checked).limit(1)
    if server := db.session.scalar(due.with_for_update(key_share=True, skip_locked=True)):
        server.checking_until = now() + timedelta(seconds=limits.agent_connection_timeout_seconds) + _LEASE_MARGIN
    return server
