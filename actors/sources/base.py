"""What Netledger needs from a DNS or DHCP server."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from core.edits.changes import Abilities, Change
from core.errors import SourceFailure
from core.messages import Message
from core.rows import Content, Description


class Declined(SourceFailure):
    """The server answered, with an error. It may be that the target is no longer there."""


class Stale(Declined):
    """The server changed nothing, because it does not hold what the change expects."""


class Source(ABC):
    """One connection, for one thread. Calls raise `SourceFailure`, and are made inside `deadline.within`."""

    legacy: bool | None = None
    # Set by a caller that reads in order to edit, so that the source can keep what `apply` would read again.
    is_editing = False

    @property
    def hides_errors(self) -> bool:
        """Whether a failure can look like a short or empty list, so that a removal needs a second read."""
        return False

    @property
    def bears_hanging_up(self) -> bool:
        """Whether a read that is no longer wanted may be broken off."""
        return True

    def most_calls(self, wanted: int, *, whole_server: bool) -> int:
        """How many calls the server should get at once, when the settings allow `wanted`."""
        return wanted

    @abstractmethod
    def check(self) -> None:
        """A cheap sign of life."""

    @abstractmethod
    def probe(self) -> None:
        """Prove that the credentials and the service behind them work."""

    @abstractmethod
    def list_targets(self) -> Sequence[Description]:
        """The server's zones or scopes."""

    def describe(self, name: str) -> Description | None:
        """A target's own fields, if a refresh of just that target should fetch them."""
        return None

    def marker(self, name: str) -> str | None:
        """The `Content.marker` that a read would give now, if the server can tell that cheaply."""
        return None

    @abstractmethod
    def read(self, name: str) -> Content:
        """Everything in one target."""

    def read_again(self, name: str) -> Content:
        """Read past any cache, to confirm a removal."""
        return self.read(name)

    @property
    def needs_tidying(self) -> bool:
        """Whether `tidy` should follow a read of the whole server, however that went."""
        return False

    def tidy(self) -> None:  # noqa: B027
        """Free what the server kept for our reads."""

    @property
    def abilities(self) -> Abilities:
        """The kinds of change that `apply` makes safely. It makes no call."""
        return Abilities()

    def objection(self, name: str, change: Change) -> Message | None:
        """Why this change of this target is unsafe, though its kind is among the abilities. It makes no call."""
        return None

    def apply(self, name: str, change: Change) -> None:
        """Make a change in a target, or of the target itself, and never send it twice.

        The caller has just read the target. It reads again after any failure, and keeps PTR records in step itself.
        """
        raise NotImplementedError

    def needs_read_back(self, change: Change) -> bool:
        """False if, once `apply` has returned, a read would surely show this change as it is spelled and no other."""
        return True

    @abstractmethod
    def close(self) -> None: ...
