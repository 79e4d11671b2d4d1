"""Reading hosts and their processes."""

import uuid
from typing import Any

from sqlalchemy import Select, Text, func, literal_column, select

from core.messages import Phrase
from db.models.hosts import Host, Region, processes
from db.paging import Listing
from db.statements import one_row

NOT_FOUND = Phrase("host_not_found", "There is no such host.")


def view(*, with_errors: bool = False) -> Select[Any]:
    """Without `with_errors` it holds nothing that is for admins only."""
    columns: list[Any] = [
        Host.id,
        Host.region_id,
        Region.name.label("region_name"),
        Region.network,
        Host.address.label("ip_addr"),
        Host.name.label("hostname"),
        Host.mac,
        Host.os_type,
        *(Host.facts[name].as_string().label(name) for name in ("os_name", "os_version", "os_bit")),
        *(Host.facts[name].as_string().label(name) for name in ("cpu_model", "cpu_arch")),
        *(Host.facts[name].as_integer().label(name) for name in ("cpu_core", "memory", "disk")),
        Host.organization,
        Host.expected,
        Host.status,
        Host.first_observed,
        Host.last_observed,
        *([Host.error] if with_errors else []),
    ]
    return select(*columns).join(Region, Region.id == Host.region_id)


def describe(host_id: int, *, with_errors: bool = False) -> Any:
    return one_row(view(with_errors=with_errors).where(Host.id == host_id), NOT_FOUND)


def listing(region_id: uuid.UUID | None = None, status: str | None = None, *, with_errors: bool = False) -> Listing:
    chosen = [column == value for column, value in ((Host.region_id, region_id), (Host.status, status)) if value]
    return Listing(
        view(with_errors=with_errors).where(*chosen),
        Host.id,
        searched=[func.host(Host.address), Host.name, Region.name, Host.organization],
        sorts={
            "ip_addr": [Host.address],
            "hostname": [func.lower(Host.name)],
            "region_name": [func.lower(Region.name), Host.address],
            "status": [Host.status, Host.address],
            "last_observed": [Host.last_observed],
        },
        mac=Host.mac,
    )


def process_listing(host_id: int) -> Listing:
    """For admins only."""
    describe(host_id)
    process = processes.c
    return Listing(
        select(processes).where(process.host_id == host_id),
        # Two processes may be equal in every column.
        literal_column("host_processes.ctid").cast(Text),
        searched=[process.pid, process.name, process.arg, func.array_to_string(process.ports, ",")],
        sorts={"pid": [func.length(process.pid), process.pid], "name": [func.lower(process.name)]},
    )
