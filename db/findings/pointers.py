"""PTR records that are missing, orphaned, or at odds with the address records."""

from db.findings.names import authority
from db.findings.working import add_clues, lacking, seen, working_table

_OCTET = "split_part(host(a.address), '.', {}) || '.'".format
# Over an address record `a` and the longest reverse zone that matches it, `z`, which may be one of RFC 2317.
_REVERSE_NAME = rf"""CASE WHEN family(a.address) = 6
        THEN regexp_replace(reverse(right(encode(inet_send(a.address), 'hex'), 32)), '(.)', '\1.', 'g') || 'ip6.arpa'
    WHEN masklen(z.block) BETWEEN 25 AND 31 THEN {_OCTET(4)} || z.key
    ELSE {" || ".join(map(_OCTET, (4, 3, 2, 1)))} || 'in-addr.arpa' END"""


def find_missing() -> None:
    """One PTR is enough for an address, whichever of its names that gives."""
    working_table(
        "reverse_zones",
        """SELECT DISTINCT s.network, s.key, z.network AS block
        FROM zones z JOIN sources s ON s.id = z.target_id WHERE z.network IS NOT NULL""",
    )
    working_table(
        "unpointed",
        f"""SELECT DISTINCT ON (a.network, a.address, a.name, a.target_id)
            a.network, a.address, a.name, a.target_id, a.type, ({_REVERSE_NAME}) COLLATE "C" AS reverse_name
        FROM (
            SELECT a.*, network(set_masklen(address, bits))::inet AS block
            FROM names a JOIN (SELECT DISTINCT family(block), masklen(block) AS bits FROM reverse_zones) lengths
                ON lengths.family = family(a.address)
            WHERE is_host AND NOT address <<= ANY('{{0.0.0.0/8, 127.0.0.0/8, ::/127}}') AND NOT EXISTS (
                SELECT FROM names p WHERE p.type = 'PTR' AND p.network = a.network AND p.address = a.address)
            OFFSET 0
        ) a JOIN reverse_zones z ON z.network = a.network AND z.block::inet = a.block
        ORDER BY a.network, a.address, a.name, a.target_id, masklen(z.block) DESC""",
    )
    # The forward name is asked about too, since the glue of a delegation is no host of ours.
    authority(
        "unpointed_zones",
        """SELECT network, name, true AS is_held FROM unpointed
        UNION ALL SELECT network, reverse_name, false FROM unpointed u WHERE NOT EXISTS (
            SELECT FROM names n WHERE n.type = 'CNAME' AND n.network = u.network AND n.name = u.reverse_name)""",
    )
    add_clues(
        "ptr_missing",
        """SELECT u.*, host(address) AS key, host(address) AS subject, u.name AS other, z.zone_ids
        FROM unpointed u JOIN unpointed_zones z ON z.network = u.network AND z.name = u.reverse_name
        JOIN unpointed_zones own ON own.network = u.network AND own.name = u.name""",
        seen("c.target_id", "'record'", "concat_ws(' ', c.name, c.type, c.subject)"),
        lacking("c.zone_ids", "'record'", "c.reverse_name || ' PTR'"),
    )


def find_unconfirmed() -> None:
    """A PTR that names an alias is left alone: that is untidy, but resolvers follow it."""
    working_table(
        "unconfirmed",
        """SELECT p.*, CASE family(address) WHEN 4 THEN 'A' ELSE 'AAAA' END AS wanted FROM names p
        WHERE type = 'PTR' AND address IS NOT NULL AND NOT EXISTS (
            SELECT FROM names a WHERE a.type IN ('A', 'AAAA')
            AND a.network = p.network AND a.name = p.points_to AND a.address = p.address)""",
    )
    # A few addresses of each name are evidence enough, and thousands of PTRs may give one name.
    working_table(
        "named_instead",
        """SELECT network, name, type, min(target_id) AS target_id,
            array_to_string((array_agg(DISTINCT host(address)))[:5], ', ') AS addresses
        FROM names WHERE type IN ('A', 'AAAA', 'CNAME')
            AND (network, name) IN (SELECT network, points_to FROM unconfirmed)
        GROUP BY network, name, type""",
    )
    working_table(
        "stray_pointers",
        """SELECT p.*, a.target_id AS named_in, a.addresses, a.name IS NOT NULL AS is_held FROM unconfirmed p
        LEFT JOIN named_instead a ON (a.network, a.name, a.type) = (p.network, p.points_to, p.wanted)
        WHERE NOT EXISTS (
            SELECT FROM named_instead n WHERE n.type = 'CNAME' AND n.network = p.network AND n.name = p.points_to)""",
    )
    authority("pointer_zones", "SELECT network, points_to AS name, is_held FROM stray_pointers")
    cases = """SELECT p.*, host(address) || ' ' || points_to AS key, host(address) AS subject, points_to AS other,
            zone_ids
        FROM stray_pointers p JOIN pointer_zones z ON z.network = p.network AND z.name = p.points_to"""
    clues = (
        seen("c.target_id", "'record'", "c.subject || ' PTR ' || c.other"),
        lacking("c.zone_ids", "'record'", "concat_ws(' ', c.other, c.wanted, c.subject)"),
    )
    add_clues("ptr_orphaned", f"{cases} WHERE NOT is_held", *clues)
    instead = seen("c.named_in", "'record'", "concat_ws(' ', c.other, c.wanted, c.addresses)")
    add_clues("ptr_mismatch", f"{cases} WHERE is_held", *clues, instead)
