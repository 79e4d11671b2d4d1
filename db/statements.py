"""Small statements that many subjects need."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import RowMapping, Select
from sqlalchemy.exc import IntegrityError

from core.errors import Conflict, NotFound
from core.messages import Phrase
from core.rows import Row
from db.app import db, sql


def one_row(query: Select[Any], if_none: Phrase) -> RowMapping:
    if row := db.session.execute(query).mappings().first():
        return row
    raise NotFound(if_none())


def save_unique(model: object, if_taken: Phrase, field: str) -> None:
    """For a table with one unique index that a user can run into, which is on `field`."""
    db.session.add(model)
    try:
        db.session.flush()
    except IntegrityError:
        raise Conflict(if_taken(), field=field) from None


def lock_subject(subject: str) -> None:
    """Wait until no other transaction has it. It is held to the end of this one."""
    sql("SELECT pg_advisory_xact_lock(hashtext(%(name)s))", name=f"netledger.{subject}")


def array_of(numbers: Iterable[int | None]) -> str:
    """As one literal, which PostgreSQL parses far faster than an ARRAY[...] of that length."""
    return "{" + ",".join(map(str, numbers)) + "}"


def columns_of(kind: type[Row]) -> str:
    """In the order in which `kind(...)` takes them."""
    return ", ".join(kind.__struct_fields__)
