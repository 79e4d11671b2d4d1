"""From clues to findings.

Zones and scopes are read at different times, so two of them may contradict each other although the servers never did.
A suspicion therefore waits until all its witnesses have been read since the last change in any of them.
"""

from collections.abc import Sequence
from datetime import timedelta

from core.config import config
from db.app import sql
from db.findings.copies import GRACED_KINDS
from db.findings.working import is_trusted, working_table

# Reads of one refresh that are this close count as one moment, and so do first reads. That does not hold for a change
# about an address in a DHCP scope, whose names come and go all day.
SAME_MOMENT = timedelta(minutes=1)
MOST_CLUES = 12


def reconcile(kinds: Sequence[str]) -> int:
    """Make the findings of these kinds equal to the clues. Returns how many of those on show changed or cleared."""
    working_table(
        "found",
        f"""SELECT md5(concat_ws(E'\\n', kind, network, key))::uuid AS id, kind, network,
            min(subject) AS subject, min(address) AS address, min(other) AS other, max(since) AS since,
            array_agg(DISTINCT target_id) FILTER (WHERE target_id IS NOT NULL) AS witnesses,
            to_jsonb((array_agg(
                jsonb_build_object('target_id', target_id, 'about', about, 'detail', detail, 'present', present)
                ORDER BY present DESC, about, detail, target_id))[:{MOST_CLUES}]) AS evidence
        FROM (SELECT DISTINCT * FROM clues) clues GROUP BY kind, network, key""",
    )
    # The findings may have grown from none to a million since they were last analysed, even within this pass.
    sql("SET LOCAL enable_nestloop = off")
    shown: int = sql(
        """WITH cleared AS (
            DELETE FROM findings f WHERE kind = ANY(%(kinds)s) AND NOT EXISTS (SELECT FROM found WHERE id = f.id)
            RETURNING raised_at
        ), changed AS (
            UPDATE findings f SET subject = n.subject, other = n.other, evidence = n.evidence, witnesses = n.witnesses
            FROM found n WHERE n.id = f.id
                AND (f.subject, f.other, f.evidence, f.witnesses) <> (n.subject, n.other, n.evidence, n.witnesses)
            RETURNING raised_at
        ) SELECT (SELECT count(raised_at) FROM cleared) + (SELECT count(raised_at) FROM changed)""",
        kinds=list(kinds),
    ).scalar_one()
    _add_suspicions()
    sql("SET LOCAL enable_nestloop = DEFAULT; DROP TABLE found; TRUNCATE clues")
    return shown


def _add_suspicions() -> None:
    # A first read is no change. What it shows dates from the listing before it.
    sql(
        """WITH fresh AS (SELECT * FROM found WHERE NOT EXISTS (SELECT FROM findings WHERE id = found.id)),
        changed AS MATERIALIZED (
            SELECT t.id, t.read_at, coalesce(z.since, s.since) AS listed_at,
                (SELECT max(read_at) FROM changes WHERE target_id = t.id) AS changed_at
            FROM targets t LEFT JOIN zones z ON z.target_id = t.id LEFT JOIN scopes s ON s.target_id = t.id
            WHERE t.id IN (SELECT unnest(witnesses) FROM fresh)
        ), witness AS MATERIALIZED (
            SELECT *, (SELECT max(created_at) FROM tasks WHERE created_at <= changed_at) AS refresh_began_at
            FROM changed
        ), times AS (
            SELECT f.id, max(read_at) AS read_at, max(listed_at) AS listed_at, max(changed_at) AS changed_at,
                max(refresh_began_at) AS refresh_began_at
            FROM (SELECT id, unnest(witnesses) AS target_id FROM fresh) f JOIN witness w ON w.id = target_id
            GROUP BY f.id
        )
        INSERT INTO findings (id, kind, network, subject, address, other, evidence, witnesses, first_seen, due_at)
        SELECT id, kind, network, subject, address, other, evidence, witnesses, coalesce(read_at, now()), CASE
            WHEN kind = ANY(%(graced)s) THEN read_at + %(grace)s
            WHEN EXISTS (SELECT FROM pools p WHERE p.subnet >>= f.address AND p.network = f.network)
                THEN greatest(changed_at, since, listed_at - %(moment)s)
            ELSE greatest(refresh_began_at, changed_at - %(moment)s, listed_at - %(moment)s) END
        FROM fresh f JOIN times USING (id)""",
        graced=list(GRACED_KINDS),
        grace=config().replica_grace,
        moment=SAME_MOMENT,
    )


def raise_due() -> dict[str, int]:
    """Returns how many were raised, by kind. They all have the transaction's time as `raised_at`."""
    rows = sql(
        f"""WITH due AS (
            SELECT f.id FROM (SELECT id, due_at, unnest(witnesses) AS target_id FROM findings WHERE raised_at IS NULL) f
            JOIN targets ON targets.id = f.target_id JOIN servers ON servers.id = targets.server_id
            GROUP BY f.id HAVING bool_and({is_trusted()} AND targets.read_at >= due_at)
        ), raised AS (UPDATE findings f SET raised_at = now() FROM due WHERE f.id = due.id RETURNING kind)
        SELECT kind, count(*) FROM raised GROUP BY kind"""
    )
    return {kind: count for kind, count in rows}  # noqa: C416
