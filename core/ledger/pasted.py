"""Text as it arrives from a clipboard or a Chinese keyboard."""

import re
import unicodedata

_DASHES = re.compile("[\u2010-\u2015\u2212]")


def visible(text: str) -> str:
    """Windows puts direction marks into what is copied from it, and web pages put in spaces of no width."""
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf")


def plain(text: str) -> str:
    """In lower case, with ordinary digits, dashes and spaces."""
    return " ".join(_DASHES.sub("-", unicodedata.normalize("NFKC", visible(text))).lower().split())
