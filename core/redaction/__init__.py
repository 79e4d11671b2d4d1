"""Takes credentials out of command lines and error text, and leaves the rest readable.

Every pattern in this package is anchored, possessive or bounded, and no finder reads a stretch of text more than a
fixed number of times, so the work is linear in the input.
"""

from core.redaction import names, programs, shapes
from core.redaction.cleaning import clean
from core.redaction.finders import Finder, Span

MASK = "***"

_FINDERS = (*shapes.FINDERS, *programs.FINDERS, names.FINDER)
_PROGRAMS = frozenset(programs.FINDERS)
_FRAGMENTS = tuple((fragment, finder) for finder in _FINDERS for fragment in finder.fragments)
_BY_WORD: dict[bytes, list[Finder]] = {}
for _finder in _FINDERS:
    for _word in _finder.words:
        _BY_WORD.setdefault(_word.encode(), []).append(_finder)
_WORDS = frozenset(_BY_WORD)
_PUNCTUATION_TO_SPACES = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))
_MOST_PASSES = 4


def redact(text: str) -> str:
    """One line without control characters, with `***` for each secret. Redacting it again changes nothing.

    Cut text to length afterwards: a cut can remove what marks a secret as one.
    """
    # A mask can change how its surroundings read, so repeat until the text stands.
    for _ in range(_MOST_PASSES):
        masked = _mask(clean(text))
        if masked == text:
            return text
        text = masked
    return MASK


def _mask(text: str) -> str:
    lower = text.lower()
    finders = {finder for fragment, finder in _FRAGMENTS if fragment in lower}
    for word in _WORDS.intersection(lower.encode().translate(_PUNCTUATION_TO_SPACES).split()):
        finders.update(_BY_WORD[word])
    if not finders:
        return text
    # Programs go first, since `mysql -psecret shop` would otherwise read as a flag and its value.
    for stage in (finders & _PROGRAMS, finders - _PROGRAMS):
        text = _replace(text, sorted(span for finder in stage for span in finder.find(text)))
    return text


def _replace(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start >= end:
            continue
        if start > done or not pieces:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]
