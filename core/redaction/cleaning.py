"""Removes what a reader does not see, since it can split the name of a secret."""

import re
from unicodedata import normalize

# Colour codes also come written out, as in JSON logs.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)"
    r"|\x1b(?:[()][0-9A-B]|[78])"
    r"|(?:\\{1,2}(?:u001[bB]|x1[bB]|033|e)|#033|\^\[)\[[0-9;]*+[mK]"
)
_SEPARATORS = "\0\t\n\v\f\r\x1c\x1d\x1e\x1f\x85"
_WORDS = ("password", "passwd", "secret", "token", "key", "authorization")
# A separator parts arguments, except inside one of these words.
_BROKEN_WORD = re.compile(f"(?:{'|'.join(f'[{_SEPARATORS}]{{0,2}}'.join(word) for word in _WORDS)})(?!\\w)", re.I)
_NAMES_A_SECRET = re.compile("|".join((*_WORDS, "pwd")), re.I)
_FULL_WIDTH = re.compile("[\uff01-\uff5e]++")


def clean(text: str) -> str:
    """Colour codes and invisible characters go. Line breaks, tabs and other spaces become plain spaces."""
    if not text.isascii():
        text = _FULL_WIDTH.sub(_narrowed, text)
    if "[" in text or not text.isprintable():
        text = _TERMINAL_CODE.sub("", text)
    if text.isprintable():
        return text
    text = _BROKEN_WORD.sub(lambda word: "".join(filter(str.isalpha, word[0])), text)
    return text.translate({ord(each): _stand_in(each) for each in set(text) if not each.isprintable()})


def _narrowed(run: re.Match[str]) -> str:
    """Chinese keyboards type full-width letters. Only the name of a secret is worth changing them for."""
    plain = normalize("NFKC", run[0])
    return plain if _NAMES_A_SECRET.search(plain) else run[0]


def _stand_in(character: str) -> str:
    return " " if character == "\0" or character.isspace() else ""
