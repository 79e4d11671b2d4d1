"""Keeps a spreadsheet from running a cell of a CSV file, with an apostrophe that `unguard` takes off again."""

import re

# Excel splits lines at semicolons or tabs in some regions, so a cell can also begin in the middle of ours.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""['" \u3000]*+[-=+@＝＋－＠]"""
_NEEDS_GUARD = re.compile(rf"^(?='*+[\t\r\n])|{_CELL_START}(?={_FORMULA})")
_GUARD = re.compile(rf"^'(?='*+[\t\r\n])|{_CELL_START}'(?={_FORMULA})")
_SIGN = re.compile(r"[-=+@＝＋－＠\t\r\n]")


def guard(text: str) -> str:
    return _NEEDS_GUARD.sub("'", text) if _SIGN.search(text) else text


def unguard(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text
