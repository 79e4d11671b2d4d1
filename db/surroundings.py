"""The few stored rows that an edit needs to look at."""

import uuid
from collections.abc import Collection
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.edits.changes import Change
from core.rows import Description, Row
from db.app import sql, to_json
from db.statements import columns_of

R = TypeVar("R", bound=Row, covariant=True)


class Held(NamedTuple, Generic[R]):
    """A stored row. `version` is what the API calls so."""

    id: int
    target_id: int
    since: datetime
    version: str
    row: R


class Place(NamedTuple):
    """A zone or scope that exists. `name` is what its server calls it."""

    id: int
    server_id: uuid.UUID
    name: str


_PLACES = """SELECT t.id, t.server_id, coalesce(z.name, t.key) FROM targets t LEFT JOIN zones z ON z.target_id = t.id
    WHERE t.removed_at IS NULL"""


def place(target_id: int) -> Place | None:
    return _place(f"{_PLACES} AND t.id = %(id)s", id=target_id)


def place_named(server_id: uuid.UUID, name: str) -> Place | None:
    return _place(f"{_PLACES} AND t.server_id = %(server)s AND t.key = %(key)s", server=server_id, key=name.lower())


def reverse_zone(server_id: uuid.UUID, address: str) -> Place | None:
    """The longest that matches."""
    covering = "t.server_id = %(server)s AND z.network >>= %(address)s::inet ORDER BY masklen(z.network) DESC LIMIT 1"
    return _place(f"{_PLACES} AND {covering}", server=server_id, address=address)


def by_id(kind: type[R], row_id: int) -> Held[R] | None:
    return next(iter(_held(kind, "id = %(id)s", id=row_id)), None)


def last_known(kind: type[R], row_id: int) -> tuple[int, R] | None:
    """A row that is gone, with its target."""
    fields = columns_of(kind)
    found = sql(
        f"SELECT target_id, {fields} FROM {kind.kind}_history WHERE id = %(id)s ORDER BY until DESC LIMIT 1", id=row_id
    ).first()
    return (found[0], kind(*found[1:])) if found else None


def in_target(kind: type[R], target_id: int) -> list[Held[R]]:
    return _held(kind, "target_id = %(id)s", id=target_id)


def in_targets(kind: type[R], target_ids: Collection[int]) -> list[Held[R]]:
    return _held(kind, "target_id = ANY(%(ids)s::bigint[])", ids=list(target_ids))


def named(zone_id: int, name: str) -> list[Held[Record]]:
    same_name = 'target_id = %(id)s AND lower(name) = lower(%(name)s COLLATE "C")'
    return _held(Record, same_name, id=zone_id, name=name)


def by_ids(kind: type[R], row_ids: Collection[int]) -> list[Held[R]]:
    return _held(kind, "id IN (SELECT jsonb_array_elements(%(ids)s)::bigint)", ids=to_json(list(row_ids)))


def all_named(names: Collection[tuple[int, str]]) -> list[Held[Record]]:
    """As `named`, for many pairs of a zone's id and a name."""
    among = """(target_id, lower(name)) IN (
        SELECT (pair ->> 0)::bigint, lower((pair ->> 1) COLLATE "C") FROM jsonb_array_elements(%(names)s) pair)"""
    zone_ids = list({zone_id for zone_id, _ in names})
    return _held(Record, f"target_id = ANY(%(ids)s::bigint[]) AND {among}", ids=zone_ids, names=to_json(list(names)))


def places(role: str) -> list[Place]:
    """Every zone, or every scope."""
    of_role = "t.server_id IN (SELECT id FROM servers WHERE role = %(role)s)"
    return [Place(*row) for row in sql(f"{_PLACES} AND {of_role}", role=role)]


def last_held(zone_id: int, record: Record, before: datetime) -> datetime | None:
    """When the zone stopped holding this value, of the periods that began before that moment."""
    moment: datetime | None = sql(
        """SELECT max(until) FROM records_history
        WHERE target_id = %(id)s AND lower(name) = lower(%(name)s COLLATE "C") AND type = %(type)s AND since < %(at)s
            AND lower(rtrim(value, '.')) = lower(rtrim(%(value)s COLLATE "C", '.'))""",
        id=zone_id,
        name=record.name,
        type=record.type,
        value=record.value,
        at=before,
    ).scalar_one()
    return moment


def is_client(scope_id: int, client_id: str) -> bool:
    return bool(_held(Lease, "target_id = %(id)s AND mac = %(mac)s LIMIT 1", id=scope_id, mac=client_id))


def around(server_id: uuid.UUID, target_id: int | None, change: Change) -> list[Held[Row]]:
    """The rows that bear on a change, as `core.edits.conflicts` wants them."""
    row = change.row
    if isinstance(row, Description) and (change.old is None or target_id is None):
        of_server = "target_id IN (SELECT id FROM targets WHERE server_id = %(server)s)"
        return [*_held(type(row), of_server, server=server_id)]
    assert target_id
    if isinstance(row, Zone | Record):
        return [*in_target(Zone, target_id), *(named(target_id, row.name) if isinstance(row, Record) else ())]
    ips = [each.ip for each in (change.old, change.new) if isinstance(each, Lease | Reservation)]
    leases = _held(Lease, "target_id = %(id)s AND ip = ANY(%(ips)s::inet[])", id=target_id, ips=ips)
    if isinstance(row, Reservation):
        taken = "target_id = %(id)s AND (ip = ANY(%(ips)s::inet[]) OR mac = %(mac)s)"
        return [*in_target(Scope, target_id), *_held(Reservation, taken, id=target_id, ips=ips, mac=row.mac), *leases]
    kinds: tuple[type[Row], ...] = (Scope, Reservation, Exclusion)
    return [*(held for kind in kinds for held in in_target(kind, target_id)), *leases]


def count_newer(target_id: int, moment: datetime) -> int:
    """The records and reservations that no read before this moment had shown."""
    count: int = sql(
        """SELECT (SELECT count(*) FROM records WHERE target_id = %(id)s AND since > %(at)s AND type <> 'SOA')
            + (SELECT count(*) FROM reservations WHERE target_id = %(id)s AND since > %(at)s)""",
        id=target_id,
        at=moment,
    ).scalar_one()
    return count


def is_read_since(target_id: int, moment: datetime) -> bool:
    return bool(sql("SELECT FROM targets WHERE id = %(id)s AND read_at >= %(at)s", id=target_id, at=moment).rowcount)


def lock_if_last_read(target_id: int, began_at: datetime) -> bool:
    """Whether the snapshot still shows just the read that began then."""
    statement = "SELECT FROM targets WHERE id = %(id)s AND as_of = %(at)s FOR NO KEY UPDATE"
    return bool(sql(statement, id=target_id, at=began_at).rowcount)


def was_readable(server_id: uuid.UUID, name: str) -> bool:
    """Whether the last attempt to read the target succeeded."""
    statement = (
        "SELECT FROM targets WHERE (server_id, key) = (%(s)s, %(key)s) AND read_at IS NOT NULL AND error IS NULL"
    )
    return bool(sql(statement, s=server_id, key=name.lower()).rowcount)


def closed_at(kind: str, target_id: int, row_id: int, after: datetime) -> datetime | None:
    """When the row's period ended, if it did after that moment."""
    moment: datetime | None = sql(
        f"SELECT max(until) FROM {kind}_history WHERE target_id = %(target)s AND until > %(after)s AND id = %(id)s",
        target=target_id,
        id=row_id,
        after=after,
    ).scalar_one()
    return moment


def _place(statement: str, **params: Any) -> Place | None:
    found = sql(statement, **params).first()
    return Place(*found) if found else None


def _held(kind: type[R], condition: str, **params: Any) -> list[Held[R]]:
    fields = columns_of(kind)
    rows = sql(
        f"SELECT id, target_id, since, to_hex(fingerprint), {fields} FROM {kind.kind} WHERE {condition}", **params
    )
    return [Held(row[0], row[1], row[2], row[3], kind(*row[4:])) for row in rows]
