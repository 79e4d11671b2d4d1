"""An edit is made of changes. Each is a value, which is checked before a server sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.messages import Message
from core.rows import Row

CREATE = "create"
UPDATE = "update"
DELETE = "delete"
VERBS = (CREATE, UPDATE, DELETE)


@dataclass(frozen=True)
class Change:
    """One row before and after, spelled as reads spell it. A zone or scope is a row too.

    An update of a record keeps its name and type. Deleting a lease releases it.
    """

    old: Row | None
    new: Row | None

    @property
    def row(self) -> Row:
        row = self.new or self.old
        assert row
        return row

    @property
    def verb(self) -> str:
        return CREATE if self.old is None else DELETE if self.new is None else UPDATE

    @property
    def action(self) -> str:
        """Such as `records.update`."""
        return f"{self.row.kind}.{self.verb}"


@dataclass(frozen=True)
class Abilities:
    """What a server can do safely. `actions` are those of `Change.action`, and `record_types` go by verb.

    `atomic` says that an update happens whole or not at all, so that there is never anything to put back.
    `limit` tells users why the other actions are missing.
    """

    actions: frozenset[str] = frozenset()
    record_types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sets_ttl: bool = True
    edits_apex: bool = True
    atomic: bool = False
    limit: Message | None = None


def actions(kind: type[Row], *verbs: str) -> frozenset[str]:
    """With no verb, all three."""
    return frozenset(f"{kind.kind}.{verb}" for verb in verbs or VERBS)
