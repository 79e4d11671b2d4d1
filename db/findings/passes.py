"""A pass brings the findings and the usage history up to date, and repeats only the checks whose input has changed."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from db import capacity
from db.app import db, read_one_snapshot, sql
from db.findings import copies, leases, names, pointers, scopes, store, working
from db.models.findings import FindingCheck

WHOLE_PASS = "pass"
# Leases lapse all day long, and each one is not worth a pass.
SHORTEST_LIFE = timedelta(minutes=15)


class Group(NamedTuple):
    """Checks with the same input: the zones or scopes of `roles`, and perhaps the hosts."""

    name: str
    roles: list[str]
    kinds: Sequence[str]
    steps: Sequence[Callable[[], None]]
    reads_hosts: bool = False


GROUPS = (
    Group(
        "dns",
        ["DNS"],
        ("cname_dangling", "ptr_missing", "ptr_orphaned", "ptr_mismatch", "replicas_differ"),
        (
            names.prepare,
            names.find_dangling_aliases,
            pointers.find_missing,
            pointers.find_unconfirmed,
            copies.find_replica_differences,
        ),
    ),
    Group(
        "dhcp",
        ["DHCP"],
        ("reservation_collision", "gateway_collision", "scopes_overlap", "scope_full", "partners_differ"),
        (
            leases.find_reservation_collisions,
            leases.find_gateway_collisions,
            scopes.find_overlaps,
            scopes.find_nearly_full,
            copies.find_partner_differences,
        ),
    ),
    Group("names", ["DNS", "DHCP"], ("name_leased",), (leases.find_names_leased_to_others,)),
    Group("hosts", ["DHCP"], ("host_collision",), (leases.find_host_collisions,), reads_hosts=True),
)

# Every write gives a row a new `xmin`. Health checks write to servers each minute, so only their options count.
_HOSTS_MARK = """concat_ws(' ', (SELECT sum(xmin::text::bigint) FROM regions),
    (SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM hosts))"""
_ACTIVITY_MARK = f"""concat_ws(' ', (SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM targets), {_HOSTS_MARK},
    (SELECT sum(hashtextextended(
        (id, name, network, replica_group, partner_id, paused, refresh_interval_minutes, excluded_zones)::text, 0))
    FROM servers))"""


class Outcome(NamedTuple):
    """`raised` counts the new findings by kind, and `changed` those on show that changed or cleared."""

    at: datetime
    raised: dict[str, int]
    changed: int


class Interrupted(Exception):
    """The pass gave way. Roll its transaction back."""


def last_pass() -> FindingCheck | None:
    return db.session.get(FindingCheck, WHOLE_PASS)


def is_current() -> bool:
    """Whether nothing has been read, edited or set since the last pass, and no lease has lapsed. It is cheap."""
    query = f"""SELECT coalesce((SELECT mark FROM finding_checks WHERE name = %(name)s), '') = {_ACTIVITY_MARK}
        AND NOT EXISTS (SELECT FROM finding_checks WHERE expires_at <= now())"""
    return bool(sql(query, name=WHOLE_PASS).scalar_one())


def run(give_way: Callable[[], bool] = bool) -> Outcome | None:
    """Call it first in a transaction, which then sees one snapshot and locks no row that a refresh writes.

    `give_way` is asked between the steps. Returns None if another worker is making a pass.
    """
    read_one_snapshot()
    lock = "pg_try_advisory_xact_lock(hashtext('netledger.findings'))"
    is_ours, at, activity = sql(f"SELECT {lock}, now(), {_ACTIVITY_MARK}").one()
    if not is_ours:
        return None
    # The other cores are for the people who are waiting.
    sql("SET LOCAL max_parallel_workers_per_gather = 0")
    outdated = [(group, mark) for group in GROUPS if (mark := _new_mark(group))]
    changed = 0
    if outdated:
        working.prepare()
        scopes.prepare()
        leases.prepare()
    for group, mark in outdated:
        for step in group.steps:
            if give_way():
                raise Interrupted
            step()
        changed += store.reconcile(group.kinds)
        _note(group.name, mark, _next_lapse() if "DHCP" in group.roles else None)
    previous = last_pass()
    capacity.sample_usage(previous.checked_at if previous else None)
    raised = store.raise_due()
    _note(WHOLE_PASS, activity, None)
    return Outcome(at, raised, changed)


def _new_mark(group: Group) -> str | None:
    """None if the group's last result still holds."""
    hosts = _HOSTS_MARK if group.reads_hosts else "NULL"
    return sql(
        f"""SELECT mark FROM (
            SELECT concat_ws(' ', count(*), sum(hashtextextended(s::text, 0)), {hosts})
            FROM ({working.sources()}) s WHERE role = ANY(%(roles)s)
        ) present (mark) WHERE NOT EXISTS (
            SELECT FROM finding_checks c
            WHERE name = %(name)s AND c.mark = present.mark AND (expires_at <= now()) IS NOT TRUE)""",
        name=group.name,
        roles=group.roles,
    ).scalar()


def _next_lapse() -> datetime | None:
    """From then on, a read that changes no row may still show that a lease has run out."""
    return sql(
        """SELECT greatest(min(expires_at), now() + %(life)s) FROM leases JOIN targets t ON t.id = target_id
        WHERE expires_at >= t.read_at HAVING count(*) > 0""",
        life=SHORTEST_LIFE,
    ).scalar()


def _note(name: str, mark: str, expires_at: datetime | None) -> None:
    sql(
        """INSERT INTO finding_checks (name, mark, checked_at, took, expires_at)
        VALUES (%(name)s, %(mark)s, now(), clock_timestamp() - now(), %(expires_at)s)
        ON CONFLICT (name) DO UPDATE SET (mark, checked_at, took, expires_at)
            = (excluded.mark, excluded.checked_at, excluded.took, excluded.expires_at)""",
        name=name,
        mark=mark,
        expires_at=expires_at,
    )
