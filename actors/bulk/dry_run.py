"""Says what each row of a file would do, and stores that. It calls no server."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from actors.bulk import stored_plans
from actors.bulk.draft import Draft
from actors.bulk.matching import Matcher, Wish
from actors.bulk.places import Places
from actors.bulk.records import RecordMatcher
from actors.bulk.reservations import ReservationMatcher
from actors.edits.caveats import ttl_caveats
from actors.edits.plans import Plan
from core.bulk import cells
from core.bulk.outcomes import CONFLICT, INVALID, UNCHANGED
from core.edits.changes import CREATE
from core.edits.effects import in_its_place
from core.edits.records import BAD_VALUE
from core.edits.wording import spelled
from core.errors import Conflict, Invalid, Refusal
from core.messages import Message, Phrase
from core.servers import DHCP, DNS
from core.spreadsheets import Row as Line
from core.spreadsheets import read_csv
from db import bulk
from db.app import read_one_snapshot, transaction
from db.audit import Caller
from db.models.bulk import BulkChange
from db.surroundings import Place

MOST_ROWS = 150_000
MOST_CHANGES = 5000

NO_ROWS = Phrase("invalid_csv.empty", "The file has no rows below its header.")
TOO_MANY = Phrase("too_many_changes", "The file asks for {count} changes, and the limit is {most}. Split it.")
SAME_ROW = Phrase("bulk.same_row", "Row {row} is about the same record or address. Keep one of them.")
AFTER_ROW = Phrase("bulk.after_row", "It conflicts with row {row}. {reason}")
DONE_BY_ROW = Phrase("bulk.done_by_row", "Row {row} does this already.")
BESIDE = Phrase("bulk.beside", "It is added beside {other}. To replace a value, use the action update.")

_MATCHERS: dict[str, type[Matcher[Any]]] = {DNS: RecordMatcher, DHCP: ReservationMatcher}


@dataclass(slots=True)
class Entry:
    """A row of the file on its way to a verdict."""

    line: Line
    place: Place | None = None
    wish: Wish = Wish(None)  # noqa: RUF009
    verdict: str = UNCHANGED
    message: Message | None = None
    warnings: Sequence[Message] = ()
    plan: Plan | None = None
    needs: Sequence[int] = ()

    def refuse(self, refusal: Refusal) -> None:
        is_conflict = isinstance(refusal, Conflict) and refusal.message.code != BAD_VALUE.code
        self.verdict, self.message = CONFLICT if is_conflict else INVALID, refusal.message


def dry_run(role: str, data: bytes, only: int | None, caller: Caller, give_way: Callable[[], None]) -> int:
    """Returns the bulk change's id. `only` is the one zone or scope that it is for. Call it outside a transaction.

    `give_way` is called often, so that the process can do its other work.
    """
    matching = _MATCHERS[role]
    table = read_csv(data, matching.columns, MOST_ROWS)
    if not (entries := [Entry(line) for line in table.rows]):
        raise Invalid(NO_ROWS())
    with transaction():
        read_one_snapshot()
        matcher = _match(entries, matching, Places(role, only), give_way)
        asking = [entry for entry in entries if entry.wish.asks_for_something]
        if len(asking) > MOST_CHANGES:
            raise Invalid(TOO_MANY(count=len(asking), most=MOST_CHANGES))
        _refuse_rivals(entries, asking)
        draft = Draft()
        for entry in asking:
            if entry.verdict == UNCHANGED:
                _plan(entry, matcher, draft)
        change = BulkChange(role=role, verdicts=Counter(entry.verdict for entry in entries), **caller._asdict())
        change.ignored_columns = [title[:100] for title in table.ignored if title not in cells.EXPORTED_ONLY]
        bulk.add(change, (_stored(entry, matching.subject) for entry in entries))
        return change.id


def _match(
    entries: Sequence[Entry], matching: type[Matcher[Any]], places: Places, give_way: Callable[[], None]
) -> Matcher[Any]:
    def placed() -> Iterator[tuple[Line, Place]]:
        for entry in entries:
            give_way()
            try:
                entry.place = places.of(entry.line)
                yield entry.line, entry.place
            except Refusal as refusal:
                entry.refuse(refusal)

    matcher = matching(list(placed()))
    for entry in entries:
        give_way()
        try:
            if entry.place:
                entry.wish = matcher.wish(entry.line, entry.place)
                entry.message = entry.wish.note
        except Refusal as refusal:
            entry.refuse(refusal)
    return matcher


def _refuse_rivals(entries: Sequence[Entry], asking: Sequence[Entry]) -> None:
    """Of two rows about one thing, neither is known to be the one that was meant, even if one changes nothing."""
    if not asking:
        return
    claims: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        if change := entry.wish.change:
            for identity in {row.identity() for row in (change.old, change.new) if row}:
                claims[entry.place, identity].append(entry)
    for rivals in claims.values():
        if len(rivals) > 1 and any(entry.wish.asks_for_something for entry in rivals):
            for entry in rivals:
                other = rivals[entry is rivals[0]]
                entry.refuse(Conflict(SAME_ROW(row=other.line.number)))


def _plan(entry: Entry, matcher: Matcher[Any], draft: Draft) -> None:
    place, (change, _, create_ptr) = entry.place, entry.wish
    assert place
    assert change
    if number := draft.row_that_makes(place.id, change):
        entry.message = DONE_BY_ROW(row=number)
        return
    try:
        plan = matcher.plan(place, change, create_ptr, draft.around)
    except Refusal as refusal:
        if isinstance(refusal, Conflict) and (earlier := draft.rows_before(place.id, change)):
            refusal.message = AFTER_ROW(row=max(earlier), reason=refusal.message)
        entry.refuse(refusal)
        return
    entry.warnings = [*plan.warnings, *ttl_caveats(plan)]
    if change.verb == CREATE and not entry.line["action"]:
        others = in_its_place(change.row, draft.around(place.server_id, place.id, change))
        entry.warnings += [BESIDE(other=spelled(other)) for other in others[:1]]
    if not plan.changes_nothing:
        entry.verdict, entry.plan, entry.needs = change.verb, plan, draft.add(entry.line.number, plan)


def _stored(entry: Entry, subject: Sequence[str]) -> dict[str, Any]:
    return {
        "number": entry.line.number,
        "server_id": entry.place and entry.place.server_id,
        "target": entry.place.name if entry.place else "",
        "subject": " ".join(entry.line[column].strip() for column in subject).strip()[:300],
        "verdict": entry.verdict,
        "message": entry.message and entry.message.to_json(),
        "warnings": [warning.to_json() for warning in entry.warnings] or None,
        "plan": entry.plan and stored_plans.dump(entry.plan),
        "needs": entry.needs or None,
    }
