"""Text on its way to a server."""

import re

from core.errors import Invalid
from core.ledger import pasted
from core.messages import Phrase

UNSAFE_TEXT = Phrase(
    "unsafe_text", "It holds the character {character}. Control characters and curly quotes cannot be sent to a server."
)

# Agents paste text into scripts, where a line break or a curly quote would begin a command.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2018-\u201f\u2028\u2029\ud800-\udfff]")


def unsafe_character(text: str) -> str | None:
    """The first, as its code point."""
    found = _UNSAFE.search(text)
    return f"U+{ord(found[0]):04X}" if found else None


def clean_text(text: str, field: str, invalid: Phrase) -> str:
    """`invalid` takes the `reason`, and gives the refusal its code."""
    if character := unsafe_character(text.strip()):
        raise Invalid(invalid(reason=UNSAFE_TEXT(character=character)), field=field)
    return text.strip()


def plain_address(text: str) -> str:
    """An address or MAC, as an input method or a word processor leaves it."""
    return pasted.plain(text).replace("。", ".")
