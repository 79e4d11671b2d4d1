"""The raw rows of snapshots."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from core.hosts.retention import KeptRows
from core.hosts.rows import RawRow, instance_name
from core.hosts.series import PROCESS_GAUGE
from db.app import sql
from db.copy import Same, copy_rows
from db.models.host_runs import RETAINED, SUMMARY_ONLY, RegionSnapshot, snapshot_rows

_SHOWN_NAMES = [field.encode_name for field in msgspec.structs.fields(RawRow)]


class RowPage(NamedTuple):
    matched: int
    rows: list[dict[str, Any]]


def store(snapshot: RegionSnapshot, kept: KeptRows) -> None:
    columns: Any = {"snapshot_id": Same(snapshot.id), "ordinal": range(len(kept.keys)), "row_key": kept.keys}
    copy_rows(snapshot_rows, [columns | {"searched": kept.searched, "payload": kept.payloads}])
    snapshot.byte_size, snapshot.cleanup_status = kept.byte_size, RETAINED if kept.keys else SUMMARY_ONLY


def page(snapshots: Sequence[RegionSnapshot], search: str, number: int, size: int) -> RowPage:
    """Rows come region by region, so only the regions on the page are read."""
    search = " ".join(search.strip().casefold().splitlines())
    matches = {snapshot.id: snapshot.summary.get("raw_retained", 0) for snapshot in snapshots}
    if search:
        counted = sql(
            """SELECT snapshot_id, count(*) FROM snapshot_rows
            WHERE snapshot_id = ANY(%(ids)s) AND strpos(searched, %(search)s) > 0 GROUP BY 1""",
            ids=list(matches),
            search=search,
        )
        matches = {snapshot_id: count for snapshot_id, count in counted}  # noqa: C416
    rows: list[dict[str, Any]] = []
    skip = (number - 1) * size
    for snapshot in snapshots:
        count = matches.get(snapshot.id, 0)
        if skip < count and len(rows) < size:
            rows += _read(snapshot, search, skip, min(size - len(rows), count - skip))
        skip = max(0, skip - count)
    return RowPage(sum(matches.values()), rows)


def _read(snapshot: RegionSnapshot, search: str, skip: int, count: int) -> list[dict[str, Any]]:
    # Without a search, the ordinals say where the page is.
    chosen = "strpos(searched, %(search)s) > 0" if search else "ordinal >= %(skip)s AND ordinal < %(skip)s + %(count)s"
    stored = sql(
        f"""SELECT row_key, payload FROM snapshot_rows WHERE snapshot_id = %(id)s AND {chosen}
        ORDER BY ordinal OFFSET %(offset)s LIMIT %(count)s""",
        id=snapshot.id,
        search=search,
        skip=skip,
        offset=skip if search else 0,
        count=count,
    )
    return [_shown(snapshot, key, msgspec.json.decode(payload, type=RawRow)) for key, payload in stored]


def _shown(snapshot: RegionSnapshot, key: str, row: RawRow) -> dict[str, Any]:
    is_process = row.metric == PROCESS_GAUGE
    return {
        "_row_key": key,
        "row_type": "process" if is_process else "host",
        "model_id": "host_proc_usage" if is_process else "host",
        "inst_name": instance_name(row.ip_addr, snapshot.region_name),
        "cloud": str(snapshot.region_id),
        "cloud_name": snapshot.region_name,
        **dict(zip(_SHOWN_NAMES, msgspec.structs.astuple(row), strict=True)),
    }
