"""The units of a refresh, and what each finds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from core.rows import Description
from db.targets import Known, Read, Skip
from db.tasks import NewUnit

# A whole server: CHECK, then LIST, then a READ per target, then TIDY if the source needs it. One target: a READ.
CHECK = "check"
LIST = "list"
READ = "read"
TIDY = "tidy"


class Checked(NamedTuple):
    legacy: bool | None
    needs_tidying: bool


class Listed(NamedTuple):
    descriptions: Sequence[Description]
    legacy: bool | None
    lanes: int


class Gone(NamedTuple):
    """A target that could not be read, and that a fresh list no longer has."""

    target: Known


Found = Checked | Listed | Read | Skip | Gone | None


def read_unit(target: Known, marker: str | None = None, **flags: bool) -> NewUnit:
    """The read is skipped if the server still gives `marker`.

    `describe` also reads the target's own fields. `reverse_zones` goes on to the zone's reverse zones.
    """
    params = {**flags, "marker": marker} if marker else flags
    return NewUnit(READ, target.name, {"target": [target.id, target.digest, target.counts], **params})


def target_of(subject: str, params: Mapping[str, Any]) -> Known:
    """The target of a READ unit, as it was stored when the unit was planned."""
    target_id, digest, counts = params["target"]
    return Known(target_id, subject, digest, counts)
