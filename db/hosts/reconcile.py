"""Bringing a region's hosts in line with what was read or listed. The caller holds the region's lock."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from core.addresses import as_address
from core.hosts.rows import HostReport, RawRow, listening_ports
from db.app import sql, to_json
from db.copy import copy_rows
from db.models.hosts import processes
from db.statements import array_of

# A deleted host returns with the samples that its source still has, which may be from before the deletion.
_JUST_DELETED = "region_id = %(region)s AND unwatched AND ended_at > %(read_at)s - %(silence)s"


def store_reports(
    region_id: uuid.UUID, snapshot_id: int, reports: Sequence[HostReport]
) -> list[tuple[str, int, bool, int]]:
    """Returns each host's address and id, whether it is new, and the digest of its stored processes."""
    rows = sql(
        """INSERT INTO hosts AS h
            (region_id, address, name, mac, os_type, facts, status, snapshot_id, first_observed, last_observed)
        SELECT %(region)s, address, name, mac, os_type, facts, 'reporting', %(snapshot)s, observed, observed
        FROM jsonb_to_recordset(%(reports)s)
            AS r(address inet, observed timestamptz, name text, mac text, os_type text, facts jsonb)
        ON CONFLICT (region_id, address) DO UPDATE SET
            name = CASE WHEN excluded.name = '' AND h.mac IN ('', excluded.mac) THEN h.name ELSE excluded.name END,
            mac = excluded.mac, os_type = coalesce(nullif(excluded.os_type, ''), h.os_type), facts = excluded.facts,
            status = 'reporting', error = '', snapshot_id = excluded.snapshot_id,
            first_observed = least(h.first_observed, excluded.first_observed), last_observed = excluded.last_observed
        RETURNING host(address), id, xmax = 0, process_digest""",
        region=region_id,
        snapshot=snapshot_id,
        reports=to_json(reports),
    )
    return [(as_address(address) or address, host_id, is_new, digest) for address, host_id, is_new, digest in rows]


def replace_processes(
    hosts: Mapping[str, int], digest_of: Callable[[str], int | None], batches: Iterable[Sequence[RawRow]]
) -> None:
    """Give these hosts, by address and id, those of the processes that are theirs."""
    sql("DELETE FROM host_processes WHERE host_id = ANY(%(ids)s::bigint[])", ids=array_of(hosts.values()))
    for batch in batches:
        rows = [row for row in batch if row.ip_addr in hosts]
        columns: dict[str, Sequence[object]] = {
            "host_id": [hosts[row.ip_addr] for row in rows],
            "pid": [row.pid for row in rows],
            "name": [row.process_name for row in rows],
            "arg": [row.arg for row in rows],
            "exe": [row.exe for row in rows],
            "cwd": [row.cwd for row in rows],
            "ports": [_port_array(row.ports) for row in rows],
        }
        copy_rows(processes, [columns])
    # Without PIDs, so that a restart makes no history.
    sql(
        """UPDATE hosts h SET process_digest = changed.digest, listeners = (
            SELECT coalesce(jsonb_agg(to_jsonb(p) ORDER BY ports, name, exe), '[]') FROM (
                SELECT DISTINCT name, exe, ports FROM host_processes WHERE host_id = h.id AND ports <> '{}') p)
        FROM unnest(%(ids)s::bigint[], %(digests)s::bigint[]) changed(id, digest) WHERE h.id = changed.id""",
        ids=array_of(hosts.values()),
        digests=array_of(map(digest_of, hosts)),
    )


def mark_failing(region_id: uuid.UUID, snapshot_id: int, errors: Mapping[str, str]) -> None:
    """They keep their facts and processes, and an unknown one is not added."""
    sql(
        """UPDATE hosts SET status = 'failed', error = e.value, snapshot_id = %(snapshot)s
        FROM jsonb_each_text(%(errors)s) e WHERE region_id = %(region)s AND address = e.key::inet""",
        region=region_id,
        snapshot=snapshot_id,
        errors=to_json({address: error for address, error in errors.items() if as_address(address)}),
    )


def mark_missing(region_id: uuid.UUID, snapshot_id: int) -> None:
    sql(
        """UPDATE hosts SET status = 'missing', error = '' WHERE region_id = %(region)s AND status <> 'missing'
            AND snapshot_id IS DISTINCT FROM %(snapshot)s AND (expected OR last_observed IS NOT NULL)""",
        region=region_id,
        snapshot=snapshot_id,
    )


def update_periods(region_id: uuid.UUID, read_at: datetime, longest_silence: timedelta) -> None:
    """End the periods of hosts that changed, fell silent or went unread, and extend or open those that report."""
    sql(
        f"""UPDATE host_periods p SET (ended_at, unwatched) = (
            SELECT greatest(p.last_observed, CASE status WHEN 'missing' THEN %(read_at)s ELSE last_observed END),
                status <> 'missing' AND (name, mac) = (p.name, p.mac) AND last_observed > p.last_observed + %(silence)s
            FROM hosts WHERE region_id = p.region_id AND address = p.address)
        WHERE region_id = %(region)s AND ended_at IS NULL AND (
            SELECT status = 'missing' OR (name, mac, listeners) <> (p.name, p.mac, p.listeners)
                OR last_observed > p.last_observed + %(silence)s
            FROM hosts WHERE region_id = p.region_id AND address = p.address);
        INSERT INTO host_periods AS p (region_id, address, name, mac, listeners, first_observed, last_observed)
        SELECT region_id, address, name, mac, listeners, last_observed, last_observed FROM hosts
        WHERE region_id = %(region)s AND status = 'reporting' AND (address, last_observed) NOT IN (
            SELECT address, last_observed FROM host_periods WHERE {_JUST_DELETED})
        ON CONFLICT (region_id, address) WHERE ended_at IS NULL
        DO UPDATE SET last_observed = excluded.last_observed WHERE excluded.last_observed > p.last_observed;
        UPDATE host_periods gone SET ended_at = least(ended_at, (
            SELECT min(first_observed) FROM host_periods
            WHERE (address, region_id) = (gone.address, gone.region_id) AND first_observed > gone.last_observed))
        WHERE {_JUST_DELETED}""",
        region=region_id,
        read_at=read_at,
        silence=longest_silence,
    )


def apply_list(region_id: uuid.UUID) -> tuple[int, int, int]:
    """Returns how many listed hosts were added, changed and left as they were. What a host reports beats the list."""
    added, changed, listed = sql(
        """WITH written AS (
            INSERT INTO hosts AS h (region_id, address, name, os_type, organization, expected, status)
            SELECT region_id, address, name, os_type, organization, true, 'unseen' FROM expected_hosts
            WHERE region_id = %(region)s
            ON CONFLICT (region_id, address) DO UPDATE SET expected = true, organization = excluded.organization,
                name = CASE WHEN h.last_observed IS NULL THEN excluded.name ELSE h.name END,
                os_type = CASE WHEN h.last_observed IS NULL THEN excluded.os_type ELSE h.os_type END
            WHERE NOT h.expected OR h.organization <> excluded.organization
                OR (h.last_observed IS NULL AND (h.name, h.os_type) <> (excluded.name, excluded.os_type))
            RETURNING xmax = 0 AS is_new
        ) SELECT count(*) FILTER (WHERE is_new), count(*) FILTER (WHERE NOT is_new),
            (SELECT count(*) FROM expected_hosts WHERE region_id = %(region)s) FROM written""",
        region=region_id,
    ).one()
    sql(
        """UPDATE hosts h SET expected = false WHERE region_id = %(region)s AND expected
            AND (SELECT true FROM expected_hosts WHERE region_id = h.region_id AND address = h.address) IS NULL""",
        region=region_id,
    )
    return added, changed, listed - added - changed


def forget(region_id: uuid.UUID, host_id: int | None = None) -> None:
    """Remove one host of the region, or all. Their periods end, and stay."""
    sql(
        """WITH gone AS (
            DELETE FROM hosts WHERE region_id = %(region)s AND (%(host)s IS NULL OR id = %(host)s) RETURNING id, address
        ), _ AS (DELETE FROM host_processes WHERE host_id = ANY(ARRAY(SELECT id FROM gone)))
        UPDATE host_periods SET ended_at = greatest(now(), last_observed + interval '1 ms'), unwatched = true
        WHERE region_id = %(region)s AND ended_at IS NULL
            AND (%(host)s IS NULL OR address IN (SELECT address FROM gone))""",
        region=region_id,
        host=host_id,
    )


@lru_cache(maxsize=1024)
def _port_array(ports: str) -> str:
    return array_of(listening_ports(ports))
