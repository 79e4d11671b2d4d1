"""The bare Flask app that Flask-SQLAlchemy needs, and how to run statements and transactions in it."""

import logging
import select
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import psycopg2
from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import ColumnElement, CursorResult, Pool, event, make_url
from sqlalchemy.exc import DBAPIError, DisconnectionError, SQLAlchemyError

from core.config import config, required
from db.models import Base

logger = logging.getLogger(__name__)

db = SQLAlchemy(metadata=Base.metadata, session_options={"expire_on_commit": False})

_DIALECT = make_url("postgresql+psycopg2://").get_dialect()()


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def create_app(import_name: str = __name__) -> Flask:
    app = Flask(import_name)
    url = required(config().database_url, "DATABASE_URL")
    # A frozen process must not keep its row locks for much longer than its lease.
    idle_limit = max(20, config().lease_seconds * 2)
    app.config["SQLALCHEMY_DATABASE_URI"] = url.replace("postgresql://", "postgresql+psycopg2://", 1)
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        "pool_size": 10,
        "max_overflow": 10,
        "pool_use_lifo": True,
        "hide_parameters": True,
        "json_serializer": to_json,
        "json_deserializer": msgspec.json.decode,
        "connect_args": {
            "application_name": "netledger",
            "client_encoding": "utf8",
            "connect_timeout": 5,
            "options": f"-c timezone=UTC -c jit=off -c idle_in_transaction_session_timeout={idle_limit}s",
        },
    }
    db.init_app(app)
    app.teardown_appcontext(_close_session)
    return app


def _close_session(_error: BaseException | None) -> None:
    """Before Flask-SQLAlchemy does, whose rollback on a broken connection would turn a finished answer into a 500."""
    with suppress(DBAPIError):
        db.session.close()


@event.listens_for(Pool, "checkout")
def _refuse_if_closed(connection: Any, *_: object) -> None:
    """An idle connection has nothing to read unless the server has ended it. This asks without a round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    if poll.poll(0):
        raise DisconnectionError


def sql(statement: str, /, **params: Any) -> CursorResult[*tuple[Any, ...]]:
    """Run SQL with `%(name)s` parameters. For hot paths, where building an expression costs more than running it."""
    return db.session.connection().exec_driver_sql(statement, params)


def inlined(condition: ColumnElement[bool]) -> str:
    """A condition as text for `sql`, so that it is written once. Its values must be our own constants."""
    compiled = condition.compile(dialect=_DIALECT, compile_kwargs={"literal_binds": True})
    return f"({compiled})"


@contextmanager
def transaction() -> Iterator[None]:
    """Commit what the block did, or roll it back, and give the connection back. Blocks do not nest."""
    session = db.session()
    followers: dict[tuple[Callable[..., object], tuple[Any, ...]], bool] = {}
    session.info["followers"] = followers
    try:
        yield
        session.commit()
    finally:
        del session.info["followers"]
        session.close()
    for follower, arguments in sorted(followers, key=followers.__getitem__, reverse=True):
        try:
            follower(*arguments)
        except Exception as error:
            # The commit stands, and recovery repeats whatever should have followed it.
            logger.warning("%s failed after a commit: %s", follower.__name__, first_line(error))


def read_one_snapshot() -> None:
    """Make the session's next statements all see the database as it is at the first of them."""
    db.session.connection(execution_options={"isolation_level": "REPEATABLE READ"})


def after_commit(follower: Callable[..., object], *arguments: Any, first: bool = False) -> None:
    """Call this once the current `transaction` has committed. Equal calls are made once."""
    db.session.info["followers"][follower, arguments] = first


def is_outage(error: BaseException) -> bool:
    """Whether the database was down, full or deadlocked, so that the same statement may work later."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if not isinstance(cause, psycopg2.Error):
        return False
    if cause.pgcode is None:
        return not isinstance(cause, psycopg2.ProgrammingError | psycopg2.DataError)
    return cause.pgcode[:2] in ("08", "25", "40", "53", "57")


def first_line(error: BaseException) -> str:
    return str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]


def is_reachable() -> bool:
    try:
        with transaction():
            sql("SELECT")
    except SQLAlchemyError:
        return False
    return True
