"""Scopes and what they hold."""

import re
from collections.abc import Hashable
from datetime import UTC, datetime
from typing import Self

from core.rows import Description, Row

NEVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)

_MAC_SPELLING = re.compile(r"X+|X{0,2}([-: ]XX)*[-: ]X{0,2}|X{4,6}([.-]X{4,6})+".replace("X", "[0-9a-f]"))


class Scope(Description, frozen=True):
    kind = "scopes"

    external_id: str
    name: str
    description: str
    subnet: str
    default_gateway: str | None
    start_range: str | None
    end_range: str | None
    lease_duration_seconds: int
    state: str

    @property
    def key(self) -> str:
        return self.external_id


class Lease(Row, frozen=True):
    """`mac` is any client id, in lower-case hex. `expires_at` is `NEVER`, or None if the server gave no time."""

    kind = "leases"

    ip: str
    mac: str
    hostname: str
    state: str
    expires_at: datetime | None

    @property
    def declined(self) -> bool:
        """A client refused the address, because something else answers on it."""
        return self.state == "Declined" or self.hostname == "BAD_ADDRESS"

    def identity(self) -> Hashable:
        return self.ip

    def continues(self, earlier: Self, read_at: datetime) -> bool:
        if (self.mac, self.hostname, self.state) != (earlier.mac, earlier.hostname, earlier.state):
            return False
        # After a lapse someone else may have had the address, so the old period must not stretch over it.
        in_time = min(earlier.expires_at or NEVER, self.expires_at or NEVER) >= read_at
        return in_time or self.expires_at == earlier.expires_at


class Reservation(Row, frozen=True):
    kind = "reservations"

    ip: str
    mac: str
    name: str
    description: str

    def identity(self) -> Hashable:
        return self.ip


class Exclusion(Row, frozen=True):
    kind = "exclusions"

    start_ip: str
    end_ip: str

    def identity(self) -> Hashable:
        return self.start_ip, self.end_ip


def mac_digits(text: str) -> str:
    """The hex digits of a MAC or part of one, in any usual spelling. Empty if the text is none, as `10.20` is not."""
    text = text.strip().lower()
    return re.sub("[-:. ]", "", text) if _MAC_SPELLING.fullmatch(text) else ""


def mac_with_colons(digits: str) -> str:
    return ":".join(re.findall("..?", digits))
