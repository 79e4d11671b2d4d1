"""What Netledger needs from a DNS or DHCP server."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from core.errors import SourceFailure
from core.rows import Content, Description


class Declined(SourceFailure):
    """The server answered, with an error. It may be that the target is no longer there."""


class Source(ABC):
    """One connection, for one thread. Calls raise `SourceFailure`, and are made inside `deadline.within`."""

    legacy: bool | None = None

    @property
    def hides_errors(self) -> bool:
        """Whether a failure can look like a short or empty list, so that a removal needs a second read."""
        return False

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

    @abstractmethod
    def close(self) -> None: ...
