from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Finder:
    """Finds one kind of secret. It runs only on text that has one of its `words` or `fragments`, in any case.

    A word is a whole run of ASCII letters and digits. Words cost nothing to look for; each fragment costs a scan.
    """

    find: Callable[[str], Iterable[Span]]
    words: Sequence[str] = ()
    fragments: Sequence[str] = ()
