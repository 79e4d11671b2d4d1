"""Searching, sorting and paging, for every list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, RowMapping, Select, SQLColumnExpression, func, or_, select

from core.dhcp import mac_digits
from core.errors import Invalid
from core.messages import Phrase
from db.app import db

Expression = SQLColumnExpression[Any]

_COUNTED_AHEAD = 950

UNKNOWN_SORT = Phrase("invalid_request.sort", "This list can be sorted by {choices}. A leading - reverses the order.")


class PageRequest(NamedTuple):
    page: int = 1
    page_size: int = 50
    q: str = ""
    sort: str = ""


class Shown(list[RowMapping]):
    """A page's rows as the database gave them. `whole` selects those of every page, for an export."""

    def __init__(self, rows: Sequence[RowMapping], whole: Callable[[], Select[Any]]) -> None:
        super().__init__(rows)
        self.whole = whole


class Page(NamedTuple):
    """`truncated` says that there are more than `total`. `notes` are further fields of the answer."""

    items: Sequence[Any]
    total: int
    page: int
    page_size: int
    truncated: bool = False
    notes: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Listing:
    """The first of `sorts` is the default. `key` is unique, and breaks ties.

    `size` is the number of rows, where that is known without counting. `mac` is searched in any spelling.

    `keys` selects the rows' keys more cheaply than a `view` with joins would. Its conditions then belong there alone:
    beside a page's keys they tempt a planner with stale statistics to walk the whole target.

    An `endless` list is too long to count, so it is counted only some way past the page that is asked for.
    """

    view: Select[Any]
    key: Expression
    searched: Sequence[Expression]
    sorts: Mapping[str, Sequence[Expression]]
    size: int | None = None
    keys: Select[Any] | None = None
    mac: Expression | None = None
    endless: bool = False

    def rows(self, q: str = "", sort: str = "") -> Select[Any]:
        """The whole list."""
        own = [] if self.keys is None or self.keys.whereclause is None else [self.keys.whereclause]
        return self.view.where(*own, *self._matching(q)).order_by(*self._order(sort))

    def page(self, request: PageRequest) -> Page:
        order = self._order(request.sort)
        keys = self.view.with_only_columns(self.key, maintain_column_froms=True) if self.keys is None else self.keys
        keys = keys.where(*self._matching(request.q))
        total = None if request.q.strip() else self.size
        before = (request.page - 1) * request.page_size
        horizon = before + request.page_size + _COUNTED_AHEAD
        if self.endless:
            ahead = keys.order_by(*order[:-1]).limit(horizon).subquery()
            total = db.session.scalar(select(func.count()).select_from(ahead)) or 0
        elif total is None:
            total = db.session.scalar(keys.with_only_columns(func.count(), maintain_column_froms=True)) or 0
        count = min(request.page_size, total - before)
        if count <= 0:
            return Page([], total, request.page, request.page_size)
        # Walk from the nearer end, and work out the other columns only for the rows that are shown.
        truncated = self.endless and total == horizon
        after = before if self.endless else total - before - count
        keys = keys.order_by(*self._order(request.sort, backwards=after < before)).offset(min(before, after))
        shown = db.session.scalars(keys.limit(count)).all()
        items = db.session.execute(self.view.where(self.key.in_(shown)).order_by(*order)).mappings().all()
        rows = Shown(items, lambda: self.rows(request.q, request.sort))
        return Page(rows, total, request.page, request.page_size, truncated)

    def _matching(self, q: str) -> list[ColumnElement[bool]]:
        if not (q := q.strip()):
            return []
        # Row tables have the C collation, which is fast but knows the case of ASCII letters only.
        columns = self.searched if q.isascii() else [column.collate("default") for column in self.searched]
        matches = [column.icontains(q, autoescape=True) for column in columns]
        if self.mac is not None and (digits := mac_digits(q)):
            matches.append(self.mac.contains(digits))
        return [or_(*matches)]

    def _order(self, sort: str, *, backwards: bool = False) -> list[Expression]:
        sort = sort.strip() or next(iter(self.sorts))
        sorts = {name.lstrip("-").lower(): columns for name, columns in self.sorts.items()}
        if (columns := sorts.get(sort.removeprefix("-").lower())) is None:
            raise Invalid(UNKNOWN_SORT(choices=", ".join(name.lstrip("-") for name in self.sorts)), field="sort")
        descending = sort.startswith("-") != backwards
        return [column.desc() if descending else column for column in (*columns, self.key)]
