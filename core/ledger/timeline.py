"""The periods of an address, as far as they were known at some moment."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from core.dhcp import NEVER, Exclusion
from core.ledger.versions import Version
from core.rows import Description


@dataclass
class Period:
    """Replicas share one, from the first copy to appear until the last to go. `until` is None while it lasts."""

    first: Version
    last: Version
    until: datetime | None
    also_on: list[str] = field(default_factory=list)


def periods_of(versions: Iterable[Version], at: datetime) -> list[Period]:
    """Newest first."""
    begun = [each for each in versions if each.since and each.since <= at]
    by_claim: dict[Hashable, list[Period]] = defaultdict(list)
    periods = []
    for version in sorted(begun, key=lambda each: each.since or NEVER):
        if isinstance(version.row, Description | Exclusion):
            continue
        until = version.until if version.until and version.until <= at else None
        same = by_claim[version.claim]
        if same and _is_copy(version, period := same[-1]):
            period.also_on.append(version.source.server_name)
            if (until or NEVER) > (period.until or NEVER):
                period.last, period.until = version, until
        else:
            same.append(Period(version, version, until))
            periods.append(same[-1])
    return periods[::-1]


def _is_copy(version: Version, period: Period) -> bool:
    servers = (period.first.source.server_name, *period.also_on)
    return version.source.server_name not in servers and (version.since or NEVER) < (period.until or NEVER)
