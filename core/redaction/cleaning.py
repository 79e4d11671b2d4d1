"""Removes what a reader does not see, since it can split the name of a secret."""

import re

# Colour codes also come written out, as in JSON logs.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"
    r"|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)"
    r"|\x1b(?:[()][0-9A-B]|[78])"
    r"|(?:\\{1,2}(?:u001[bB]|x1[bB]|033|e)|#033|\^\[)\[[0-9;]*+[mK]"
)
# NUL separates arguments, except inside one of these words.
_BROKEN_WORD = re.compile(
    "|".join("\0?".join(word) for word in ("password", "passwd", "secret", "token", "key", "authorization")), re.I
)


def clean(text: str) -> str:
    """Colour codes and invisible characters go. Line breaks, tabs and other spaces become plain spaces."""
    if "[" in text or not text.isprintable():
        text = _TERMINAL_CODE.sub("", text)
    if text.isprintable():
        return text
    if "\0" in text:
        text = _BROKEN_WORD.sub(lambda word: word[0].replace("\0", ""), text)
    return text.translate({ord(each): _stand_in(each) for each in set(text) if not each.isprintable()})


def _stand_in(character: str) -> str:
    return " " if character in "\0\t\n\r" or (character >= "\xa0" and character.isspace()) else ""
