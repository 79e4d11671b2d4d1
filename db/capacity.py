"""How a scope's usage has gone, and which of its addresses are free."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import RowMapping, exists, select

from db import usage
from db.app import inlined, sql
from db.findings.working import is_trusted
from db.hosts import config, runs
from db.ledger.sources import previous_read
from db.models.findings import UsageSample
from db.models.snapshots import Target
from db.overview import stale_after
from db.retention import delete_in_batches

MOST_SAMPLES = 500
# A read has the time at which it began, and commits later.
_LONGEST_READ = timedelta(minutes=15)


class Sample(NamedTuple):
    at: datetime
    used: int
    size: int


class Gap(NamedTuple):
    """Two reads in a row that lie so far apart that nothing is said of the time between."""

    since: datetime
    until: datetime


class Knowledge(NamedTuple):
    """`read_at` is a source's oldest read. `stale` says that part of it is unread, failed, paused or overdue."""

    source: str
    read_at: datetime | None
    stale: bool


def _unsampled(condition: str) -> str:
    """SQL for the usage of scopes at their last read, where that differs from their last sample."""
    return f"""SELECT target_id, read_at, present.*
        FROM ({usage.POOLS} AND t.digest IS NOT NULL AND {condition}) p,
        LATERAL (SELECT {usage.USED}, addresses OFFSET 0) present (used, size)
        LEFT JOIN LATERAL (
            SELECT at, used, size FROM usage_samples WHERE target_id = p.target_id ORDER BY at DESC LIMIT 1
        ) last ON true
        WHERE (last.at >= read_at OR (last.used, last.size) = (present.used, present.size)) IS NOT TRUE"""


def sample_usage(read_since: datetime | None) -> None:
    recent = _unsampled("t.read_at >= coalesce(%(since)s::timestamptz, '-infinity')")
    sql(
        f"INSERT INTO usage_samples (target_id, at, used, size) {recent} ON CONFLICT DO NOTHING",
        since=read_since and read_since - _LONGEST_READ,
    )


def usage_history(scope: RowMapping, since: datetime) -> list[Sample]:
    """From `since` to the scope's last read, stored yet or not. Of samples that crowd, the fullest is kept."""
    rows = sql(
        f"""WITH held AS (
            (SELECT %(since)s AS at, used, size FROM usage_samples s
                WHERE target_id = %(id)s AND s.at <= %(since)s AND %(since)s <= %(until)s ORDER BY s.at DESC LIMIT 1)
            UNION ALL SELECT at, used, size FROM usage_samples WHERE target_id = %(id)s AND at > %(since)s
            UNION ALL SELECT read_at, used, size FROM ({_unsampled("t.id = %(id)s AND t.read_at > %(since)s")}) latest
        ), parts AS (
            SELECT *, CASE WHEN row_number() OVER (ORDER BY at) > 1 AND lead(at) OVER (ORDER BY at) IS NOT NULL
                THEN ntile(%(parts)s) OVER (ORDER BY at) ELSE -row_number() OVER (ORDER BY at) END AS part FROM held
        )
        SELECT * FROM (SELECT DISTINCT ON (part) at, used, size FROM parts ORDER BY part, used DESC) kept
        ORDER BY at""",
        id=scope["id"],
        since=since,
        until=scope["last_synced_at"],
        parts=MOST_SAMPLES - 2,
    )
    return [Sample(*row) for row in rows]


def gaps_in_reads(scope: RowMapping, since: datetime) -> list[Gap]:
    """Where the snapshot had gone stale, for over two hours. Without a schedule, where it was over a day old."""
    rows = sql(
        f"""WITH reads AS (
            SELECT lag(at) OVER (ORDER BY at) AS before, at FROM target_reads r, unnest(times) at
            WHERE r.target_id = %(id)s AND r.day >= coalesce({previous_read("%(id)s", "%(since)s")}, %(since)s)::date
        ), longest AS (
            SELECT before, at FROM reads WHERE at > %(since)s AND at - before > (
                SELECT greatest(coalesce({inlined(stale_after())}, '1 day'), '2 hours') + %(late)s
                FROM servers JOIN targets ON targets.server_id = servers.id WHERE targets.id = %(id)s)
            ORDER BY at - before DESC LIMIT %(most)s
        ) SELECT * FROM longest ORDER BY at""",
        id=scope["id"],
        since=since,
        late=_LONGEST_READ,
        most=MOST_SAMPLES,
    )
    return [Gap(*row) for row in rows]


def delete_samples(before: datetime, stop: Callable[[], bool]) -> None:
    """A scope's last sample before that time stays, since it still held then."""
    later = UsageSample.__table__.alias("later")
    is_replaced = exists().where(
        later.c.target_id == UsageSample.target_id, later.c.at > UsageSample.at, later.c.at <= before
    )
    is_removed = UsageSample.target_id.in_(select(Target.id).where(Target.removed_at.is_not(None)))
    delete_in_batches(UsageSample.__table__, UsageSample.at < before, is_replaced | is_removed, stop=stop)


# The zones and scopes of the network of the scope `%(id)s`, and its regions.
_NETWORK = "(SELECT s.network FROM servers s JOIN targets t ON t.server_id = s.id WHERE t.id = %(id)s)"
_OF_NETWORK = f"targets JOIN servers ON servers.id = targets.server_id AND servers.network = {_NETWORK}"
_SCOPES = f"{_OF_NETWORK} JOIN scopes ON scopes.target_id = targets.id AND scopes.subnet && %(subnet)s::inet"
_REGIONS = f"(SELECT id FROM regions WHERE deleted_at IS NULL AND network = {_NETWORK})"


def free_addresses(scope: RowMapping, count: int) -> tuple[list[str], int]:
    """The lowest free addresses of the pool, and how many there are in all.

    A lease that had not lapsed when it was read may have been renewed since, so it still takes its address.
    """
    rows = sql(
        f"""WITH near AS MATERIALIZED (SELECT targets.id, targets.read_at, default_gateway FROM {_SCOPES}),
        taken (ip) AS (
            SELECT ip FROM near JOIN leases ON target_id = near.id WHERE {usage.is_taken("near.read_at")}
            UNION ALL SELECT ip FROM near JOIN reservations ON target_id = near.id
            UNION ALL SELECT default_gateway FROM near
            UNION ALL SELECT address FROM {_OF_NETWORK} JOIN records ON target_id = targets.id
                WHERE address <<= %(subnet)s::inet
            UNION ALL SELECT address FROM hosts WHERE region_id IN {_REGIONS} AND address <<= %(subnet)s::inet
            UNION ALL SELECT address FROM expected_hosts WHERE region_id IN {_REGIONS} AND address <<= %(subnet)s::inet
            UNION ALL SELECT unnest(ARRAY[network(subnet)::inet, broadcast(subnet)])
                FROM (SELECT %(subnet)s::inet) own (subnet) WHERE masklen(subnet) < 31
        ), gaps AS (
            SELECT unnest(p.free - (
                SELECT coalesce(range_agg(int8range(ip - '0.0.0.0'::inet, ip - '0.0.0.0'::inet, '[]')), '{{}}')
                FROM taken WHERE family(ip) = 4
            )) AS gap FROM ({usage.POOLS} AND s.target_id = %(id)s AND t.read_at IS NOT NULL) p
        )
        SELECT host('0.0.0.0'::inet + number), total FROM (
            SELECT gap, sum(upper(gap) - lower(gap)) OVER ()::bigint AS total FROM gaps ORDER BY gap LIMIT %(count)s
        ) first, generate_series(lower(gap), least(upper(gap), lower(gap) + %(count)s) - 1) number
        ORDER BY number LIMIT %(count)s""",
        **_about(scope),
        count=count,
    ).all()
    return [ip for ip, _ in rows], rows[0].total if rows else 0


def knowledge(scope: RowMapping) -> list[Knowledge]:
    """What `free_addresses` rests on. A source of which the network has nothing is left out."""
    age = f"min(targets.read_at), NOT bool_and({is_trusted()})"
    rows = sql(
        f"""SELECT 'dhcp', {age} FROM {_SCOPES} HAVING count(*) > 0
        UNION ALL SELECT 'dns', {age} FROM {_OF_NETWORK} JOIN zones ON zones.target_id = targets.id HAVING count(*) > 0
        UNION ALL SELECT 'hosts', min(observed),
            bool_or(id IN {runs.UNREAD_REGIONS} OR (observed >= now() - %(window)s) IS NOT TRUE) FROM (
            SELECT id, (SELECT max(last_observed) FROM hosts WHERE region_id = g.id) AS observed FROM {_REGIONS} g
        ) regions HAVING count(*) > 0""",
        **_about(scope),
        window=config.load().longest_silence,
    )
    return [Knowledge(*row) for row in rows]


def _about(scope: RowMapping) -> dict[str, Any]:
    return {"id": scope["id"], "subnet": scope["subnet"]}
