"""Differences between DNS replicas, and between DHCP failover partners.

Each fact is a finding with a grace period of its own: busy copies always differ in something, but not for long in one.
"""

from db.findings.names import FULL_NAME, folded
from db.findings.working import add_clues, lacking, seen, working_table

GRACED_KINDS = ("replicas_differ", "partners_differ")


def find_replica_differences() -> None:
    """Only in the types that every kind of server lists, and without the spacing that each gives a TXT value."""
    _group("replicas", "sources WHERE role = 'DNS' AND whole AND was_read", "count(DISTINCT digest) > 1")
    _compare(
        "replicas_differ",
        "replicas",
        f"""SELECT s.id, 'record' AS about, NULL::inet AS address, concat_ws(' ', {FULL_NAME}, r.type, CASE
            WHEN r.type = 'TXT' THEN translate(r.value, E' "\\t\\r\\n', '')
            WHEN r.type IN ('A', 'AAAA') THEN host(r.address) ELSE {folded("r.value")} END) AS fact
        FROM replicas s JOIN records r ON r.target_id = s.id
        WHERE r.type IN ('A', 'AAAA', 'CNAME', 'MX', 'NS', 'PTR', 'SRV', 'TXT')""",
    )


def find_partner_differences() -> None:
    """Partners whose pools do not meet have split the scope between them. Legacy agents list six bytes of an id."""
    _group("partners", "pools", "NOT isempty(range_intersect_agg(free))")
    _compare(
        "partners_differ",
        "partners",
        """SELECT id, 'scope' AS about, NULL::inet AS address, detail AS fact FROM partners JOIN pools USING (id)
        UNION ALL SELECT p.id, 'exclusion', NULL, host(start_ip) || '-' || host(end_ip)
        FROM partners p JOIN exclusions ON target_id = p.id
        UNION ALL SELECT p.id, 'reservation', ip, host(ip) || ' ' || mac
        FROM partners p JOIN reservations ON target_id = p.id
        UNION ALL SELECT p.id, 'lease', ip, host(ip) || ' ' || left(mac, 12)
        FROM partners p JOIN holders l ON l.target_id = p.id
        WHERE length(mac) >= 12 AND NOT EXISTS (SELECT FROM reservations r WHERE r.target_id = p.id AND r.ip = l.ip)""",
    )


def _group(table: str, members: str, worth_comparing: str) -> None:
    """Each copy, with the `ids` of its whole group, the trusted ones first."""
    working_table(
        table,
        f"""SELECT unnest(ids) AS id, * FROM (
            SELECT network, peers, key, array_agg(id ORDER BY trusted DESC, id) AS ids FROM {members}
            GROUP BY network, peers, key HAVING count(*) > 1 AND {worth_comparing}
        ) grouped""",
    )


def _compare(kind: str, table: str, facts: str) -> None:
    """The witnesses are the best copy that has the fact, and the best that does not."""
    best = "(SELECT id FROM unnest(ids) WITH ORDINALITY copy (id, rank) WHERE {} ORDER BY rank LIMIT 1)".format
    add_clues(
        kind,
        f"""SELECT network, concat_ws(' ', peers, g.key, about, fact) AS key, g.key AS subject, address, about,
            left(fact, 300) AS other, {best("id = ANY(having_it)")} AS holder, {best("id <> ALL(having_it)")} AS lacker
        FROM (
            SELECT ids[1] AS id, about, fact COLLATE "C", address, array_agg(DISTINCT id) AS having_it
            FROM ({facts}) facts JOIN {table} USING (id)
            GROUP BY 1, 2, 3, 4 HAVING count(DISTINCT id) < min(cardinality(ids))
        ) uneven JOIN {table} g USING (id)""",
        seen("c.holder", "c.about", "c.other"),
        lacking("ARRAY[c.lacker]", "c.about", "c.other"),
    )
