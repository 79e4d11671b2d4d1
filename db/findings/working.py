"""The working tables that every check uses: the zones and scopes that it may rest on, and the clues that it finds."""

from typing import Any

from db.app import inlined, sql
from db.overview import is_stale


def is_trusted() -> str:
    """SQL, over `targets` and `servers`. A target without a digest is unread, or was edited after its last read."""
    return f"""(targets.digest IS NOT NULL AND targets.error IS NULL AND NOT servers.paused
        AND {inlined(is_stale())} IS NOT TRUE)"""


def working_table(name: str, query: str, **params: Any) -> None:
    """Autovacuum never sees a temporary table, and without statistics a join of two may be planned as a loop."""
    sql(f"CREATE TEMPORARY TABLE {name} ON COMMIT DROP AS {query}; ANALYZE {name}", **params)


def sources() -> str:
    """SQL for the zones and scopes. Those of one `network`, `peers` and `key` are copies of each other.

    A copy that cannot be trusted is not `preferred` while another can, so one dead replica holds nothing up.
    A stub zone lists only its name servers, so it is not `whole`.
    """
    return f"""SELECT *,
        trusted OR NOT bool_or(trusted) OVER (PARTITION BY role, network, peers, key, whole) AS preferred
    FROM (
        SELECT targets.id, rtrim(targets.key, '.') COLLATE "C" AS key, servers.role, servers.name AS server,
            servers.network COLLATE "C" AS network, servers.excluded_zones,
            coalesce(servers.replica_group, least(servers.id, servers.partner_id)::text) COLLATE "C" AS peers,
            coalesce(z.type NOT IN ('Stub', 'Forwarder'), true) AS whole, {is_trusted()} AS trusted,
            targets.read_at IS NOT NULL AS was_read, coalesce(targets.digest, targets.as_of::text) AS digest,
            coalesce(z.fingerprint, s.fingerprint) AS description
        FROM targets JOIN servers ON servers.id = targets.server_id
        LEFT JOIN zones z ON z.target_id = targets.id LEFT JOIN scopes s ON s.target_id = targets.id
        WHERE targets.removed_at IS NULL
    ) held"""


def prepare() -> None:
    working_table("sources", sources())
    sql(
        """CREATE TEMPORARY TABLE clues (
            kind text COLLATE "C", network text COLLATE "C", key text COLLATE "C",
            subject text COLLATE "C", address inet, other text COLLATE "C",
            target_id bigint, about text COLLATE "C", detail text COLLATE "C", present boolean, since timestamptz
        ) ON COMMIT DROP"""
    )


def add_clues(kind: str, cases: str, *clues: str, **params: Any) -> None:
    """`cases` selects `network`, `key`, `subject`, `address` and `other`. Those with one key make one finding.

    Each clue is a query over a case, `c`, such as `seen` and `lacking` give.
    """
    sql(
        f"""INSERT INTO clues SELECT %(kind)s, c.network, c.key, c.subject, c.address, c.other, clue.*
        FROM ({cases}) c, LATERAL ({" UNION ALL ".join(clues)}) clue""",
        kind=kind,
        **params,
    )


def seen(target: str, about: str, detail: str, since: str = "NULL") -> str:
    """`since` is for what no target holds: the witnesses must have been read after it."""
    return f"""SELECT ({target})::bigint, ({about})::text, ({detail}) COLLATE "C", true, ({since})::timestamptz"""


def lacking(targets: str, about: str, detail: str) -> str:
    return f"""SELECT unnest({targets}), ({about})::text, ({detail}) COLLATE "C", false, NULL::timestamptz"""
