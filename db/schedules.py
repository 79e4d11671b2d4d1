import uuid
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from db.app import db
from db.models.schedules import Schedule


def of_server(server_id: uuid.UUID) -> str:
    return f"server:{server_id}"


def of_hosts(run_type: str) -> str:
    return f"hosts.{run_type}"


def by_name() -> dict[str, Schedule]:
    return {schedule.name: schedule for schedule in db.session.scalars(select(Schedule))}


def lock(name: str, interval: timedelta, since: datetime) -> Schedule:
    """The schedule's row, locked, so that only one of several ticks acts on a boundary."""
    minutes = interval // timedelta(minutes=1)
    db.session.execute(
        insert(Schedule).values(name=name, interval_minutes=minutes, anchor=since).on_conflict_do_nothing()
    )
    schedule = db.session.get_one(Schedule, name, with_for_update=True)
    if schedule.interval_minutes != minutes:
        schedule.interval_minutes, schedule.anchor = minutes, since
    return schedule
