"""Which names exist, which zone would hold one that does not, and the aliases that lead nowhere."""

from db.findings.working import add_clues, lacking, seen, working_table


def folded(text: str) -> str:
    """SQL for a name without letter case or a final dot. The fast collation knows the case of ASCII letters only."""
    return f"""rtrim(CASE WHEN octet_length({text}) = length({text}) THEN lower({text})
        ELSE lower({text} COLLATE "default") COLLATE "C" END, '.')"""


# Over a record `r` and its source `s`.
FULL_NAME = f"""CASE WHEN r.name = '@' THEN s.key WHEN right(r.name, 1) = '.' THEN {folded("r.name")}
    ELSE {folded("r.name")} || '.' || s.key END"""
# An apex, a wildcard or one of Active Directory's service names borrows the address of some host.
NAMES_A_HOST = """(r.name <> '@' AND strpos(r.name, '*') = 0 AND strpos('.' || r.name || '.' || s.key, '._') = 0
    AND lower(split_part(r.name, '.', 1)) NOT IN ('domaindnszones', 'forestdnszones', 'tapi3directory'))"""


def prepare() -> None:
    """All views of a zone in one network count together: a name is missing only if it is missing from each."""
    working_table(
        "names",
        f"""SELECT r.target_id, s.network, {FULL_NAME} AS name, r.type, r.address,
            CASE WHEN r.type IN ('CNAME', 'PTR') THEN {folded("r.value")} END AS points_to,
            r.name = '@' AS is_apex, r.type IN ('A', 'AAAA') AND {NAMES_A_HOST} AS is_host
        FROM records r JOIN sources s ON s.id = r.target_id WHERE s.preferred AND s.whole""",
    )
    # Where the answer for the names below changes. Only below a zone that was read is there a `zone_ids`.
    working_table(
        "borders",
        """SELECT network, key AS name, 'zone' AS kind,
            CASE WHEN bool_or(whole AND was_read) THEN array_agg(id) FILTER (WHERE whole) END AS zone_ids
        FROM sources WHERE role = 'DNS' AND preferred GROUP BY network, key
        UNION ALL SELECT network, name, type, NULL FROM names WHERE type = 'DNAME' OR type = 'NS' AND NOT is_apex
        UNION ALL SELECT network, substr(name, 3), '*', NULL FROM names WHERE starts_with(name, '*.')""",
    )
    working_table(
        "unwatched",
        """SELECT network, array_agg(DISTINCT '%%.' || replace(pattern, '*', '%%')) AS patterns
        FROM sources, unnest(excluded_zones) pattern GROUP BY network""",
    )


def authority(table: str, questions: str) -> None:
    """Of the `network`, `name` and `is_held` that `questions` selects, those that a zone of ours alone answers for.

    The nearest border above a name decides. A wildcard answers only for names that are not held.
    """
    working_table(
        table,
        f"""SELECT network, name, zone_ids FROM (
            SELECT DISTINCT ON (q.network, q.name) q.network, q.name, b.name AS zone, b.zone_ids
            FROM (
                SELECT network, name, is_held, depth, array_to_string(labels[depth:], '.') COLLATE "C" AS above
                FROM (SELECT DISTINCT network, name COLLATE "C", is_held FROM ({questions}) asked) asked,
                    string_to_array(name, '.') labels, generate_subscripts(labels, 1) depth
                OFFSET 0
            ) q JOIN borders b ON b.network = q.network AND b.name = q.above
            WHERE CASE b.kind WHEN '*' THEN depth > 1 AND NOT is_held WHEN 'DNAME' THEN depth > 1 ELSE true END
            ORDER BY q.network, q.name, depth, b.kind = 'NS', b.kind = 'zone'
        ) nearest LEFT JOIN unwatched USING (network)
        WHERE zone_ids IS NOT NULL
            AND ('.' || name LIKE ANY(patterns) AND NOT '.' || zone LIKE ANY(patterns)) IS NOT TRUE""",
    )


def find_dangling_aliases() -> None:
    # RFC 2317 gives every address of a block an alias in its reverse zone, whether or not the address is in use.
    working_table(
        "loose_aliases",
        """SELECT * FROM names a WHERE type = 'CNAME' AND right(name, 5) <> '.arpa'
        AND NOT EXISTS (SELECT FROM names n WHERE n.network = a.network AND n.name = a.points_to)""",
    )
    authority("alias_zones", "SELECT network, points_to AS name, false AS is_held FROM loose_aliases")
    add_clues(
        "cname_dangling",
        """SELECT a.*, a.name || ' ' || points_to AS key, a.name AS subject, points_to AS other, z.zone_ids
        FROM loose_aliases a JOIN alias_zones z ON z.network = a.network AND z.name = a.points_to""",
        seen("c.target_id", "'record'", "c.name || ' CNAME ' || c.other"),
        lacking("c.zone_ids", "'record'", "c.other"),
    )
