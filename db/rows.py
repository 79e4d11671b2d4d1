"""Makes the stored rows of targets equal to what was read, writing only the difference and keeping history."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from core import dns
from core.dhcp import Scope
from core.diff import Difference, Stored, compare, distinct
from core.ledger.changes import Change, changes_between
from core.rows import Content, Row, unpack_numbers
from db.app import sql
from db.copy import Columns, Same, copy_rows
from db.ledger.log import log_changes
from db.models.snapshots import ROW_TABLES
from db.statements import array_of, columns_of

# Columns that are worked out from a target's key and its rows, for indexes and joins.
_DERIVED: dict[type[Row], dict[str, Callable[[str, Sequence[Any]], Sequence[Any]]]] = {
    dns.Record: {"address": dns.addresses},
    dns.Zone: {"network": lambda _key, zones: [dns.reverse_network(zone.name) for zone in zones]},
}


class Reading(NamedTuple):
    """The first reading of a target has nothing to differ from, so it adds nothing to the change feed."""

    target_id: int
    key: str
    read_at: datetime
    content: Content
    is_first: bool = False


class Tally(NamedTuple):
    before: int
    removed: int
    after: int


Tallies = dict[int, dict[str, Tally]]


def write_readings(readings: Sequence[Reading]) -> Tallies:
    """The caller holds the targets' locks. Kinds of rows that a reading does not have stay as they are."""
    tallies: Tallies = defaultdict(dict)
    for kind in ROW_TABLES:
        if having := [reading for reading in readings if kind in reading.content.rows]:
            for target_id, tally in _write_kind(kind, having).items():
                tallies[target_id][kind.kind] = tally
    return tallies


def close_rows(target_ids: Sequence[int], until: datetime) -> None:
    """Move everything that these targets hold to history."""
    for kind in ROW_TABLES:
        columns = _kept_columns(kind)
        sql(
            f"""WITH gone AS (DELETE FROM {kind.kind} WHERE target_id = ANY(%(ids)s) RETURNING *)
            INSERT INTO {kind.kind}_history (until, {columns})
            SELECT greatest(%(until)s, since), {columns} FROM gone""",
            ids=list(target_ids),
            until=until,
        )


def log_removal(target_ids: Sequence[int], at: datetime) -> None:
    """A zone or scope that is gone is one change, whatever it held."""
    for kind in (dns.Zone, Scope):
        fields = columns_of(kind)
        held = sql(f"SELECT target_id, {fields} FROM {kind.kind} WHERE target_id = ANY(%(ids)s)", ids=list(target_ids))
        gone = {target_id: kind(*values) for target_id, *values in held}
        log_changes(kind, [(target_id, row.key, at, Change(row, None)) for target_id, row in gone.items()])


def load_rows(kind: type[Row], target_id: int) -> list[Row]:
    fields = columns_of(kind)
    return [kind(*row) for row in sql(f"SELECT {fields} FROM {kind.kind} WHERE target_id = %(id)s", id=target_id)]


def _write_kind(kind: type[Row], readings: Sequence[Reading]) -> dict[int, Tally]:
    stored_ids = _ids_by_fingerprint(kind, [reading.target_id for reading in readings])
    fresh: dict[int, Mapping[int, Row]] = {}
    outdated_ids: list[int] = []
    for target_id, _key, _at, content, _is_first in readings:
        read = distinct(content.fingerprints(kind), content.rows[kind])
        stored = stored_ids[target_id]
        fresh[target_id] = {mark: read[mark] for mark in read.keys() - stored.keys()} if stored else read
        outdated_ids += [stored[mark] for mark in stored.keys() - read.keys()]
    outdated = _load_stored(kind, outdated_ids)
    changes = [(each, compare(outdated[each.target_id], fresh[each.target_id], each.read_at)) for each in readings]

    _retire(kind, outdated_ids, changes)
    table = ROW_TABLES[kind].current
    copy_rows(table, [_replacements(kind, reading, change) for reading, change in changes if change.replaced])
    copy_rows(table, [_additions(kind, reading, change) for reading, change in changes if change.added])
    log_changes(kind, _feed_entries(changes, outdated))

    tallies = {}
    for reading, change in changes:
        before = len(stored_ids[reading.target_id])
        tallies[reading.target_id] = Tally(before, change.removed, before - change.removed + len(change.added))
    return tallies


def _feed_entries(
    changes: Sequence[tuple[Reading, Difference]], outdated: Mapping[int, list[Stored]]
) -> Iterator[tuple[int, str, datetime, Change]]:
    for reading, difference in changes:
        if not reading.is_first:
            closed = set(difference.closed_ids)
            ended = [stored.row for stored in outdated[reading.target_id] if stored.id in closed]
            begun = [*(each.row for each in difference.replaced if each.id in closed), *difference.added.values()]
            for change in changes_between(ended, begun):
                yield reading.target_id, reading.key, reading.read_at, change


def _ids_by_fingerprint(kind: type[Row], target_ids: list[int]) -> dict[int, dict[int, int]]:
    packed = sql(
        f"""SELECT target.id, marks, ids FROM unnest(%(ids)s::bigint[]) target (id), LATERAL (
            SELECT string_agg(int8send(fingerprint), '') marks, string_agg(int8send(id), '') ids
            FROM {kind.kind} WHERE target_id = target.id) held""",
        ids=target_ids,
    )
    return {
        target_id: dict(zip(unpack_numbers(marks or b""), unpack_numbers(ids or b""), strict=True))
        for target_id, marks, ids in packed
    }


def _load_stored(kind: type[Row], ids: list[int]) -> dict[int, list[Stored]]:
    stored = defaultdict(list)
    if ids:
        rows = sql(
            f"""SELECT target_id, id, coalesce(first_seen, since), since, {columns_of(kind)}
            FROM {kind.kind} WHERE id = ANY(%(ids)s::bigint[])""",
            ids=array_of(ids),
        )
        for target_id, row_id, first_seen, since, *values in rows:
            stored[target_id].append(Stored(row_id, first_seen, since, kind(*values)))
    return stored


def _retire(kind: type[Row], ids: list[int], changes: Sequence[tuple[Reading, Difference]]) -> None:
    """Delete the outdated versions, and copy to history those whose period has ended."""
    if not ids:
        return
    columns = _kept_columns(kind)
    sql(
        f"""WITH gone AS (DELETE FROM {kind.kind} WHERE id = ANY(%(ids)s::bigint[]) RETURNING *)
        INSERT INTO {kind.kind}_history (until, {columns})
        SELECT until, {columns}
        FROM gone JOIN unnest(%(targets)s::bigint[], %(times)s::timestamptz[]) read (target_id, until) USING (target_id)
        WHERE id = ANY(%(closed)s::bigint[])""",
        ids=array_of(ids),
        closed=array_of([row_id for _, change in changes for row_id in change.closed_ids]),
        targets=[reading.target_id for reading, _ in changes],
        times=[reading.read_at for reading, _ in changes],
    )


def _additions(kind: type[Row], reading: Reading, change: Difference) -> Columns:
    columns = _values(kind, reading, list(change.added.values()))
    return {"since": Same(reading.read_at), "fingerprint": list(change.added), **columns}


def _replacements(kind: type[Row], reading: Reading, change: Difference) -> Columns:
    ids, first_seen, since, fingerprints, rows = zip(*change.replaced, strict=True)
    columns = _values(kind, reading, rows)
    renewed_at = [None if began == reading.read_at else reading.read_at for began in since]
    times = {"first_seen": first_seen, "since": since, "renewed_at": renewed_at}
    return {"id": ids, "fingerprint": fingerprints, **times, **columns}


def _values(kind: type[Row], reading: Reading, rows: Sequence[Row]) -> Columns:
    return {
        "target_id": Same(reading.target_id),
        **{name: list(map(attrgetter(name), rows)) for name in kind.__struct_fields__},
        **{name: derive(reading.key, rows) for name, derive in _DERIVED.get(kind, {}).items()},
    }


def _kept_columns(kind: type[Row]) -> str:
    return ", ".join(column.name for column in ROW_TABLES[kind].history.c if column.name != "until")
