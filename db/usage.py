"""How full scopes are. A scope's pool is its range without its exclusions."""

from collections.abc import Sequence
from ipaddress import IPv4Address
from typing import NamedTuple

from sqlalchemy import RowMapping, case, literal, select, union_all

from db.app import db, sql
from db.dhcp import IS_DECLINED, IS_EXPIRED
from db.models.snapshots import exclusions, leases, reservations

NEARLY_FULL = 0.9

POOLS = """SELECT s.target_id, s.state, t.read_at, pool.free, size.addresses,
        coalesce((t.counts ->> 'leases')::int, 0) + coalesce((t.counts ->> 'reservations')::int, 0) AS at_most
    FROM scopes s JOIN targets t ON t.id = s.target_id,
    LATERAL (SELECT int8multirange(int8range(s.start_range - '0.0.0.0'::inet, s.end_range - '0.0.0.0'::inet, '[]'))
        - coalesce(range_agg(int8range(start_ip - '0.0.0.0'::inet, end_ip - '0.0.0.0'::inet, '[]')), '{}') AS free
        FROM exclusions WHERE target_id = s.target_id AND family(end_ip) = 4 AND start_ip <= end_ip) pool,
    LATERAL (SELECT coalesce(sum(upper(part) - lower(part)), 0)::bigint AS addresses FROM unnest(pool.free) part) size
    WHERE family(s.end_range) = 4 AND s.start_range <= s.end_range"""


def is_taken(moment: str) -> str:
    """SQL for whether a lease still takes its address at a moment."""
    return f"leases.state <> 'Expired' AND (leases.expires_at < {moment}) IS NOT TRUE"


# Counts the addresses taken of `p`, a row of `POOLS`, when it was read. What was due since may have been renewed.
USED = f"""(SELECT count(DISTINCT ip) FROM (
    SELECT ip FROM leases WHERE target_id = p.target_id AND {is_taken("p.read_at")}
    UNION ALL SELECT ip FROM reservations WHERE target_id = p.target_id
) taken WHERE CASE WHEN family(ip) = 4 THEN p.free @> (ip - '0.0.0.0'::inet) END)"""


class Usage(NamedTuple):
    """`used` counts the pool's addresses that are leased, declined or reserved."""

    used: int
    size: int

    @property
    def share(self) -> float:
        return self.used / self.size if self.size else 0


class Address(NamedTuple):
    ip: IPv4Address
    state: str
    holder: str = ""


def of_scopes(scope_ids: Sequence[int]) -> dict[int, Usage]:
    """A scope without a range is left out."""
    query = f"SELECT target_id, {USED}, addresses FROM ({POOLS} AND s.target_id = ANY(%(ids)s)) p"
    return {scope_id: Usage(*figures) for scope_id, *figures in sql(query, ids=list(scope_ids))}


def nearly_full() -> dict[int, Usage]:
    """Active scopes, fullest first. Only those with enough rows to be so are counted."""
    query = f"SELECT target_id FROM ({POOLS}) p WHERE state = 'Active' AND at_most >= %(share)s * addresses"
    usages = of_scopes(sql(query, share=NEARLY_FULL).scalars().all()).items()
    return dict(sorted((each for each in usages if each[1].share >= NEARLY_FULL), key=lambda each: -each[1].share))


def address_map(scope: RowMapping, first: IPv4Address, last: IPv4Address) -> list[Address]:
    """Each address from `first` to `last`, as free, excluded, leased, declined or reserved."""
    known: dict[int, tuple[str, str]] = {}
    ranges = select(*exclusions.c["start_ip", "end_ip"]).where(
        exclusions.c.target_id == scope["id"], exclusions.c.start_ip <= str(last), exclusions.c.end_ip >= str(first)
    )
    for start, end in db.session.execute(ranges):
        covered = range(int(max(first, IPv4Address(start))), int(min(last, IPv4Address(end))) + 1)
        known |= dict.fromkeys(covered, ("excluded", ""))
    leased = select(leases.c.ip, case((IS_DECLINED, "declined"), else_="leased").label("state"), leases.c.hostname)
    reserved = select(reservations.c.ip, literal("reserved"), reservations.c.name)
    held = union_all(
        *(
            rows.where(table.c.target_id == scope["id"], table.c.ip.between(str(first), str(last)))
            for rows, table in ((leased.where(~IS_EXPIRED), leases), (reserved, reservations))
        )
    )
    # By its name, a reservation comes last, and so stands in place of its own lease.
    for ip, state, holder in db.session.execute(held.order_by("state")):
        known[int(IPv4Address(ip))] = state, holder
    return [Address(IPv4Address(n), *known.get(n, ("free", ""))) for n in range(int(first), int(last) + 1)]


def reserved_among(scope_id: int, ips: Sequence[str]) -> set[str]:
    query = select(reservations.c.ip).where(reservations.c.target_id == scope_id, reservations.c.ip.in_(ips))
    return set(db.session.scalars(query))
