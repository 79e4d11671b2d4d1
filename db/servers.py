"""Registered servers."""

import uuid
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Interval, Select, exists, func, select
from sqlalchemy.exc import IntegrityError

from core.errors import Conflict, NotFound
from core.messages import Phrase
from db.app import db
from db.models.servers import Server
from db.models.tasks import Hold
from db.paging import Listing
from db.statements import one_row

NOT_FOUND = Phrase("server_not_found", "There is no such server.")
NAME_EXISTS = Phrase("server_name_exists", "A server with this name exists already.")
URL_EXISTS = Phrase("server_agent_url_exists", "A server with this URL exists already.")

_registered = Server.deleted_at.is_(None)


def find(server_id: uuid.UUID, *, lock: bool = False) -> Server | None:
    server = db.session.get(Server, server_id, with_for_update={"key_share": True} if lock else None)
    return server if server and not server.deleted_at else None


def get(server_id: uuid.UUID, *, lock: bool = False) -> Server:
    if server := find(server_id, lock=lock):
        return server
    raise NotFound(NOT_FOUND())


def with_roles(roles: Collection[str]) -> Sequence[Server]:
    return db.session.scalars(select(Server).where(_registered, Server.role.in_(roles)).order_by(Server.name)).all()


def on_own_schedule() -> Sequence[Any]:
    """The `id`, `name` and `interval` of each server that is refreshed on a schedule of its own."""
    interval = func.make_interval(0, 0, 0, 0, 0, Server.refresh_interval_minutes, type_=Interval)
    scheduled = select(Server.id, Server.name, interval.label("interval"))
    return db.session.execute(
        scheduled.where(_registered, ~Server.paused, Server.refresh_interval_minutes > 0).order_by(Server.name)
    ).all()


def save(server: Server) -> None:
    db.session.add(server)
    try:
        db.session.flush()
    except IntegrityError as error:
        if "servers_name_key" in str(error.orig).partition("\n")[0]:
            raise Conflict(NAME_EXISTS(), field="name") from None
        raise Conflict(URL_EXISTS(), field="agentUrl") from None


def view() -> Select[Any]:
    """Every column but the key."""
    return select(
        *(column for column in Server.__table__.c if column.name != "encrypted_key"),
        Server.encrypted_key.is_not(None).label("has_api_key"),
        exists().where(Hold.resource == Server.id).label("syncing"),
    ).where(_registered)


def describe(server_id: uuid.UUID) -> Any:
    return one_row(view().where(Server.id == server_id), NOT_FOUND)


def listing() -> Listing:
    return Listing(
        view(),
        Server.id,
        searched=[Server.name, Server.host, Server.agent_url],
        sorts={
            "name": [func.lower(Server.name)],
            "role": [Server.role],
            "status": [Server.status],
            "lastChecked": [Server.last_checked],
        },
    )
