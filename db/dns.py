"""Reading zones and records."""

import uuid
from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    RowMapping,
    Select,
    and_,
    any_,
    case,
    cast,
    exists,
    func,
    literal,
    select,
)

from core.messages import Phrase
from db.app import db, sql
from db.models.servers import Server
from db.models.snapshots import Target, records, zones
from db.paging import Listing
from db.statements import array_of, one_row
from db.views import held, row_view, target_sorts, target_view

ZONE_NOT_FOUND = Phrase("zone_not_found", "There is no such zone.")


def zone_view() -> Select[Any]:
    own = zones.c["name", "type", "reverse", "dynamic_update"]
    return target_view(zones, *own, held("records").label("record_count"))


def get_zone(zone_id: int) -> RowMapping:
    return one_row(zone_view().where(Target.id == zone_id), ZONE_NOT_FOUND)


def zone_listing(server_id: uuid.UUID | None = None) -> Listing:
    return Listing(
        zone_view().where(*([Target.server_id == server_id] if server_id else [])),
        Target.id,
        searched=[zones.c.name, Server.name],
        sorts={
            "name": [zones.c.reverse, zones.c.network, func.lower(zones.c.name)],
            "type": [zones.c.type],
            "recordCount": [held("records")],
            **target_sorts(),
        },
    )


def record_view() -> Select[Any]:
    own = records.c["name", "type", "value", "ttl"]
    view = row_view(records, records.c.target_id.label("zone_id"), *own, _has_ptr().label("create_ptr"))
    return view.join(zones, zones.c.target_id == Target.id)


def record_listing(zone: RowMapping) -> Listing:
    name = func.lower(records.c.name)
    # A PTR's address is in its name, and any other record's in its value.
    by_name: list[Any] = [records.c.address.is_not(None), records.c.address, name] if zone["reverse"] else [name]
    by_value: list[Any] = [records.c.value] if zone["reverse"] else [records.c.address, records.c.value]
    return Listing(
        record_view(),
        records.c.id,
        searched=[records.c.name, records.c.value],
        sorts={
            "name": by_name,
            "type": [records.c.type],
            "value": by_value,
            "ttl": [records.c.ttl],
            "updatedAt": [records.c.since],
        },
        size=zone["record_count"],
        keys=select(records.c.id).where(records.c.target_id == zone["id"]),
    )


def has_soa(zone_id: int) -> bool:
    return bool(db.session.scalar(select(exists().where(records.c.target_id == zone_id, records.c.type == "SOA"))))


def lacking_ptr(record_ids: Collection[int]) -> set[int]:
    """Those of the A and AAAA records to which no PTR points back."""
    among = records.c.id == any_(cast(literal(array_of(record_ids)), ARRAY(BigInteger)))
    ids = record_view().with_only_columns(records.c.id, maintain_column_froms=True)
    return set(db.session.scalars(ids.where(among, records.c.type.in_(("A", "AAAA")), ~_has_ptr())))


def reverse_zone_ids(zone_id: int) -> list[int]:
    """For each address in a forward zone, the longest matching reverse zone of the same server."""
    rows = sql(
        """WITH reverse AS MATERIALIZED (
            SELECT z.target_id, z.network FROM zones z JOIN targets t ON t.id = z.target_id
            WHERE z.network IS NOT NULL AND t.server_id = (SELECT server_id FROM targets WHERE id = %(zone)s)
        ), lengths AS (SELECT DISTINCT family(network), masklen(network) AS bits FROM reverse)
        SELECT DISTINCT target_id FROM (
            SELECT DISTINCT ON (r.address) reverse.target_id
            FROM records r JOIN lengths ON lengths.family = family(r.address)
            JOIN reverse ON reverse.network = network(set_masklen(r.address, least(bits, masklen(r.address))))
            WHERE r.target_id = %(zone)s AND r.type IN ('A', 'AAAA') ORDER BY r.address, bits DESC
        ) longest""",
        zone=zone_id,
    )
    return list(rows.scalars())


def _has_ptr() -> ColumnElement[bool]:
    """Whether the same server has a PTR back to this record, in the longest reverse zone that matches."""
    ptr, ptr_zone, longer = records.alias("ptr"), zones.alias("ptr_zone"), zones.alias("longer")
    ptr_target, ptr_zone_target, longer_target = (Target.__table__.alias() for _ in range(3))
    full_name = case((records.c.name == "@", zones.c.name), else_=records.c.name + "." + zones.c.name)
    # Tied to the PTR by its zone's id, so that the whole state compares zones with zones, not each row with each zone.
    shadowed = exists().where(
        ptr_zone.c.target_id == ptr.c.target_id,
        ptr_zone_target.c.id == ptr_zone.c.target_id,
        longer_target.c.server_id == ptr_zone_target.c.server_id,
        longer.c.target_id == longer_target.c.id,
        longer.c.network.op("<<")(ptr_zone.c.network),
        longer.c.network.op(">>=")(ptr.c.address),
    )
    points_back = exists().where(
        ptr.c.type == "PTR",
        ptr.c.address == records.c.address,
        func.lower(func.rtrim(ptr.c.value, ".")) == func.lower(full_name),
        ptr_target.c.id == ptr.c.target_id,
        ptr_target.c.server_id == Target.server_id,
        ~shadowed,
    )
    return and_(records.c.type.in_(("A", "AAAA")), records.c.address.is_not(None), points_back)
