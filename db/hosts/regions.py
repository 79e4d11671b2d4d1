"""Regions, and the hosts that each expects."""

import uuid
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, func, select

from core.errors import NotFound
from core.hosts.expected import Expected
from core.hosts.regions import MetricsEndpoint
from core.messages import Phrase
from core.secrets import decrypt
from db.app import db, sql, to_json
from db.models.hosts import ExpectedHost, Host, Region
from db.paging import Listing
from db.statements import one_row, save_unique

NOT_FOUND = Phrase("region_not_found", "There is no such region.")
NAME_EXISTS = Phrase("region_name_exists", "A region with this name exists already.")

_registered = Region.deleted_at.is_(None)


def find(region_id: uuid.UUID, *, lock: bool = False) -> Region | None:
    region = db.session.get(Region, region_id, with_for_update={"key_share": True} if lock else None)
    return region if region and not region.deleted_at else None


def get(region_id: uuid.UUID, *, lock: bool = False) -> Region:
    if region := find(region_id, lock=lock):
        return region
    raise NotFound(NOT_FOUND())


def oldest_first() -> Sequence[Region]:
    return db.session.scalars(select(Region).where(_registered).order_by(Region.created_at, Region.id)).all()


def endpoint(region: Region) -> MetricsEndpoint:
    authorization = decrypt(region.encrypted_authorization)
    return MetricsEndpoint(region.source_url, region.selector, authorization, region.tls_insecure)


def save(region: Region) -> None:
    save_unique(region, NAME_EXISTS, "name")


def view() -> Select[Any]:
    """Every column but the credentials."""
    return select(
        *(column for column in Region.__table__.c if column.name != "encrypted_authorization"),
        Region.encrypted_authorization.is_not(None).label("has_credentials"),
        select(func.count()).where(Host.region_id == Region.id).scalar_subquery().label("host_count"),
        select(func.count()).where(ExpectedHost.region_id == Region.id).scalar_subquery().label("expected_count"),
    ).where(_registered)


def describe(region_id: uuid.UUID) -> Any:
    return one_row(view().where(Region.id == region_id), NOT_FOUND)


def listing() -> Listing:
    sorts: dict[str, Any] = {"name": [func.lower(Region.name)], "network": [Region.network]}
    return Listing(view(), Region.id, searched=[Region.name, Region.network, Region.source_url], sorts=sorts)


def expected_listing(region_id: uuid.UUID) -> Listing:
    return Listing(
        select(ExpectedHost.__table__).where(ExpectedHost.region_id == get(region_id).id),
        func.host(ExpectedHost.address),
        searched=[func.host(ExpectedHost.address), ExpectedHost.name, ExpectedHost.organization],
        sorts={"ip": [ExpectedHost.address], "name": [func.lower(ExpectedHost.name)]},
    )


def replace_expected(region_id: uuid.UUID, hosts: Sequence[Expected]) -> None:
    sql("DELETE FROM expected_hosts WHERE region_id = %(region)s", region=region_id)
    sql(
        """INSERT INTO expected_hosts (region_id, address, name, os_type, organization)
        SELECT %(region)s, (h ->> 0)::inet, h ->> 1, h ->> 2, h ->> 3 FROM jsonb_array_elements(%(hosts)s) h""",
        region=region_id,
        hosts=to_json(hosts),
    )


def expected_addresses(region_id: uuid.UUID) -> Sequence[str]:
    listed = sql("SELECT host(address) FROM expected_hosts WHERE region_id = %(r)s ORDER BY address", r=region_id)
    return listed.scalars().all()
