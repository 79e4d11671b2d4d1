"""The bookkeeping of zones and scopes: which exist, when they were read, and why a read failed.

Every write locks its targets in id order and checks `as_of`, so an older read never overwrites a newer one.
"""

import uuid
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from core.messages import Message
from core.rows import Content, Description
from db.app import sql, to_json
from db.ledger.log import log_first_sync
from db.rows import Reading, Tallies, Tally, close_rows, log_removal, write_readings


class Known(NamedTuple):
    """A target as it is stored. `name` is spelled as its server spells it."""

    id: int
    name: str
    digest: str | None
    counts: Mapping[str, int]


class Read(NamedTuple):
    """`description` is given when the read also fetched the zone's or scope's own fields."""

    target: Known
    began_at: datetime
    content: Content
    description: Description | None = None


class _Held(NamedTuple):
    digest: str | None
    is_unread: bool


class Skip(NamedTuple):
    """A target that was not read, because the server still gave its marker at this time."""

    id: int
    at: datetime
    marker: str


# A target that was removed, or whose last read failed, is read in full.
_AS_MARKED = "digest IS NOT NULL AND error IS NULL"
_KNOWN = """SELECT t.id, coalesce(z.name, t.key), t.digest, t.counts
    FROM targets t LEFT JOIN zones z ON z.target_id = t.id WHERE t.removed_at IS NULL"""


def stalest_first(server_id: uuid.UUID, last_if: str = "") -> list[Known]:
    """A server's targets. Those whose last failure has the code `last_if` go to the end."""
    order = "(t.error ->> 'code' = %(code)s) IS TRUE, t.read_at NULLS FIRST, t.id"
    rows = sql(f"{_KNOWN} AND t.server_id = %(server)s ORDER BY {order}", server=server_id, code=last_if)
    return [Known(*row) for row in rows]


def known(target_ids: Collection[int]) -> list[Known]:
    return [Known(*row) for row in sql(f"{_KNOWN} AND t.id = ANY(%(ids)s) ORDER BY t.id", ids=list(target_ids))]


def store_listing(server_id: uuid.UUID, listed: Sequence[Description], began_at: datetime) -> list[Known]:
    """Add and describe the listed targets. Returns those that the listing no longer has, for `remove`."""
    by_key = {description.key.lower(): description for description in listed}
    rows = sql(
        """SELECT t.id, t.key, t.as_of > %(at)s, t.removed_at IS NOT NULL, coalesce(z.fingerprint, s.fingerprint)
        FROM targets t LEFT JOIN zones z ON z.target_id = t.id LEFT JOIN scopes s ON s.target_id = t.id
        WHERE t.server_id = %(server)s ORDER BY t.id FOR NO KEY UPDATE OF t""",
        server=server_id,
        at=began_at,
    ).all()
    if listed and not rows:
        log_first_sync(server_id, began_at, type(listed[0]), len(by_key))
    unlisted, changed = [], {}
    for target_id, key, is_newer, is_removed, fingerprint in rows:
        description = by_key.pop(key, None)
        if is_newer:
            continue
        if description is None:
            unlisted += [] if is_removed else [target_id]
        elif _alone(description).fingerprints(type(description)) != (fingerprint,):
            changed[key] = description
    describe(server_id, [*changed.values(), *by_key.values()], began_at, is_first=not rows)
    return known(unlisted) if unlisted else []


def describe(
    server_id: uuid.UUID, descriptions: Sequence[Description], at: datetime, *, is_first: bool = False
) -> dict[str, int]:
    """Create these targets, or bring them back, or update their own fields. Returns their ids by key."""
    if not descriptions:
        return {}
    by_key = {description.key.lower(): description for description in descriptions}
    rows = sql(
        """INSERT INTO targets (server_id, key, as_of) SELECT %(server)s, unnest(%(keys)s), %(at)s
        ON CONFLICT (server_id, key) DO UPDATE SET removed_at = NULL, as_of = %(at)s WHERE targets.as_of <= %(at)s
        RETURNING key, id""",
        server=server_id,
        keys=list(by_key),
        at=at,
    )
    ids = {key: target_id for key, target_id in rows}  # noqa: C416
    write_readings([Reading(target_id, key, at, _alone(by_key[key]), is_first) for key, target_id in ids.items()])
    return ids


def store_reads(reads: Sequence[Read]) -> Tallies:
    """Write what changed, and note each read. Returns the tallies of the targets that changed."""
    held = _lock_unless_newer({read.target.id: read.began_at for read in reads})
    reads = [read for read in reads if read.target.id in held]
    write_readings([_reading(read, _alone(read.description)) for read in reads if read.description])
    changed = [read for read in reads if read.content.digest != held[read.target.id].digest]
    tallies = write_readings([_reading(read, read.content, held[read.target.id].is_unread) for read in changed])
    _forget_skips([read for read in reads if read.content.marker and read.target.id in tallies])
    noted = [
        {"id": read.target.id, "at": read.began_at, "digest": read.content.digest, "marker": read.content.marker}
        | ({"counts": _counts(tallies[read.target.id])} if read.target.id in tallies else {})
        for read in reads
    ]
    sql(
        f"""WITH read AS (
            SELECT * FROM json_to_recordset(%(reads)s)
            AS (id bigint, at timestamptz, digest text, marker text, counts jsonb)
        ), noted AS ({_NOTE_READS})
        UPDATE targets t SET as_of = at, read_at = at, digest = read.digest, error = NULL,
            counts = coalesce(read.counts, t.counts), marker = read.marker,
            marked_at = CASE WHEN read.marker IS NOT NULL THEN at END
        FROM read WHERE t.id = read.id AND t.id = ANY(%(ids)s)""",
        reads=to_json(noted),
        ids=list(held),
    )
    return tallies


def trusted_markers(server_id: uuid.UUID) -> dict[int, str]:
    """By target. Some servers change data and not its marker, so each is read in full every day.

    It is 23 hours, so that a daily refresh never falls just short.
    """
    rows = sql(
        f"""SELECT id, marker FROM targets
        WHERE server_id = %(server)s AND {_AS_MARKED} AND marked_at > now() - interval '23 hours'""",
        server=server_id,
    )
    return {target_id: marker for target_id, marker in rows}  # noqa: C416


def store_skips(skips: Sequence[Skip]) -> None:
    """Each counts as a read that found no change."""
    current = _lock_unless_newer({skip.id: skip.at for skip in skips})
    sql(
        f"""WITH read AS (
            SELECT id, at FROM json_to_recordset(%(skips)s) AS (id bigint, at timestamptz, marker text)
            JOIN targets USING (id, marker) WHERE {_AS_MARKED}
        ), noted AS ({_NOTE_READS})
        UPDATE targets t SET as_of = at, read_at = at FROM read WHERE t.id = read.id""",
        skips=to_json([skip._asdict() for skip in skips if skip.id in current]),
    )


def store_failures(failures: Mapping[int, tuple[Message, datetime]]) -> None:
    """By target: why its read failed, and when that began. The rows stay: a failed read is not an empty one."""
    current = _lock_unless_newer({target_id: began_at for target_id, (_, began_at) in failures.items()})
    sql(
        """UPDATE targets t SET error = failed.error
        FROM json_to_recordset(%(failures)s) AS failed (id bigint, error jsonb) WHERE t.id = failed.id""",
        failures=to_json([{"id": target_id, "error": failures[target_id][0].to_json()} for target_id in current]),
    )


def remove(target_ids: Collection[int], at: datetime, *, observed: bool) -> list[int]:
    """Close the targets' periods. `observed` says that a read found them gone, which counts as a read of each."""
    ids = list(_lock_unless_newer(dict.fromkeys(target_ids, at)))
    if not ids:
        return ids
    if observed:
        log_removal(ids, at)
    close_rows(ids, at)
    sql(
        f"""WITH read AS (SELECT unnest(%(ids)s) id, %(at)s AS at WHERE %(observed)s), noted AS ({_NOTE_READS})
        UPDATE targets SET removed_at = %(at)s, as_of = %(at)s, read_at = NULL, digest = NULL, error = NULL,
            counts = DEFAULT
        WHERE id = ANY(%(ids)s)""",
        ids=ids,
        at=at,
        observed=observed,
    )
    return ids


def remove_all(server_id: uuid.UUID) -> None:
    ids = sql("SELECT id FROM targets WHERE server_id = %(id)s ORDER BY id FOR NO KEY UPDATE", id=server_id).scalars()
    # The time is taken once the locks are held, so that no read can be newer.
    remove(ids.all(), sql("SELECT clock_timestamp() + interval '1 ms'").scalar_one(), observed=False)


_NOTE_READS = """INSERT INTO target_reads SELECT id, at::date, ARRAY[at] FROM read
    ON CONFLICT (target_id, day) DO UPDATE SET times = target_reads.times || excluded.times"""


def _forget_skips(changed: Sequence[Read]) -> None:
    """Rows that changed under the same marker may have done so at any time since the last full read."""
    if changed:
        sql(
            """WITH t AS (
                SELECT id, marked_at FROM targets
                JOIN unnest(%(ids)s::bigint[], %(markers)s::text[]) read (id, marker) USING (id, marker)
                WHERE digest IS NOT NULL
            ), logged AS (
                UPDATE changes SET previous_read_at = t.marked_at FROM t
                WHERE target_id = t.id AND read_at > t.marked_at AND previous_read_at > t.marked_at
            )
            UPDATE target_reads r SET times = ARRAY(SELECT at FROM unnest(r.times) at WHERE at <= t.marked_at)
            FROM t WHERE r.target_id = t.id AND r.day >= t.marked_at::date""",
            ids=[read.target.id for read in changed],
            markers=[read.content.marker for read in changed],
        )


def _lock_unless_newer(times: Mapping[int, datetime]) -> dict[int, _Held]:
    """Lock the targets. Returns those that still exist and reflect nothing later than their time."""
    rows = sql(
        """SELECT id, as_of, digest, read_at IS NULL FROM targets WHERE id = ANY(%(ids)s) AND removed_at IS NULL
        ORDER BY id FOR NO KEY UPDATE""",
        ids=list(times),
    )
    return {target_id: _Held(*held) for target_id, as_of, *held in rows if as_of <= times[target_id]}


def _alone(description: Description) -> Content:
    return Content({type(description): [description]})


def _reading(read: Read, content: Content, is_first: bool = False) -> Reading:
    return Reading(read.target.id, read.target.name, read.began_at, content, is_first)


def _counts(tallies: Mapping[str, Tally]) -> dict[str, int]:
    return {kind: tally.after for kind, tally in tallies.items()}
