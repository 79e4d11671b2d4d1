"""Scopes that overlap, or are nearly full."""

from db import usage
from db.app import sql, to_json
from db.findings.working import add_clues, seen, working_table


def prepare() -> None:
    """Only active scopes count: one that was moved to a new server often stays behind, switched off."""
    working_table(
        "pools",
        f"""SELECT s.*, network(scope.subnet)::inet AS subnet, scope.default_gateway, p.free,
            concat_ws(' ', text(scope.subnet), host(start_range) || '-' || host(end_range)) AS detail
        FROM sources s JOIN scopes scope ON scope.target_id = s.id LEFT JOIN ({usage.POOLS}) p ON p.target_id = s.id
        WHERE scope.state = 'Active' AND s.was_read""",
    )
    sql("CREATE INDEX ON pools USING gist (subnet inet_ops)")


def find_overlaps() -> None:
    """Exclusions part the halves of a split scope.

    Two servers that hold one subnet and one same lease, or no leases yet, are a failover pair, declared or not.
    """
    add_clues(
        "scopes_overlap",
        """SELECT a.network, concat_ws(' ', a.peers, a.key, b.peers, b.key) AS key, NULL::inet AS address,
            text(a.subnet) || ' (' || a.server || ')' AS subject, text(b.subnet) || ' (' || b.server || ')' AS other,
            a.id AS a_id, a.detail AS a_detail, b.id AS b_id, b.detail AS b_detail
        FROM pools a JOIN pools b ON a.subnet && b.subnet
        WHERE CASE WHEN NOT (a.preferred AND b.preferred AND a.network = b.network AND a.free && b.free
                AND (a.peers, a.key) < (b.peers, b.key)) THEN false
            WHEN a.subnet <> b.subnet OR a.peers = b.peers THEN true
            ELSE (SELECT bool_and(copies = 1) FROM (
                SELECT count(DISTINCT target_id) AS copies FROM leases
                WHERE target_id IN (a.id, b.id) AND NOT starts_with(state, 'Reserved') GROUP BY ip, mac) leased
            ) END""",
        seen("c.a_id", "'scope'", "c.a_detail"),
        seen("c.b_id", "'scope'", "c.b_detail"),
    )


def find_nearly_full() -> None:
    full = [{"id": scope_id, **each._asdict()} for scope_id, each in usage.nearly_full().items()]
    add_clues(
        "scope_full",
        """SELECT id, network, text(subnet) AS key, text(subnet) AS subject, NULL::inet AS address,
            (100 * used / size)::text AS other, used, size
        FROM json_to_recordset(%(full)s) AS counted (id bigint, used bigint, size bigint) JOIN pools USING (id)
        WHERE preferred""",
        seen("c.id", "'usage'", "c.used || ' / ' || c.size"),
        full=to_json(full),
    )
