"""Label matchers. What a user typed is parsed, and a query is written from the parts."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from core.errors import Invalid
from core.messages import Phrase

BAD_SELECTOR = Phrase(
    "invalid_selector",
    'The selector must be label matchers with quoted values, such as instance_id="cmdb_7", job=~"web.*". '
    "It cannot be read from character {position} on.",
)
NAMES_A_METRIC = Phrase("invalid_selector.name", "The selector cannot match __name__: Netledger names the metrics.")
BAD_PATTERN = Phrase("invalid_selector.pattern", "The selector's pattern for {label} is not a regular expression.")

_MATCHER = re.compile(
    r"""\s*([a-zA-Z_][a-zA-Z0-9_]*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)\s*(?:,|\Z)\s*"""
)
_ESCAPE = re.compile(r"""\\([\\"'bfnrt]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})""")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
# The servers know Unicode classes, and Python does not.
_UNICODE_CLASS = re.compile(r"\\[pP](\{\^?\w+\}|\w)")


class Matcher(NamedTuple):
    label: str
    operator: str
    value: str


def parse(selector: str) -> list[Matcher]:
    """The braces around the matchers may be left out. No matcher selects every series."""
    position, end = len(selector) - len(selector.lstrip()), len(selector.rstrip())
    if selector[position:end].startswith("{") and selector[position:end].endswith("}"):
        position, end = position + 1, end - 1
    matchers = []
    while selector[position:end].strip():
        if not (match := _MATCHER.match(selector, position, end)):
            raise Invalid(BAD_SELECTOR(position=position + 1), field="selector")
        matchers.append(_checked(Matcher(match[1], match[2], _unquoted(match[3]))))
        position = match.end()
    return matchers


def write(matchers: Iterable[Matcher]) -> str:
    return ", ".join(f"{label}{operator}{json.dumps(value, ensure_ascii=False)}" for label, operator, value in matchers)


def _unquoted(literal: str) -> str:
    r"""Any other backslash stays, as whoever typed `10\.1\..*` meant it to."""
    if literal[0] == "`":
        return literal[1:-1]
    return _ESCAPE.sub(lambda e: chr(int(e[1][1:], 16)) if e[1][1:] else _ESCAPED.get(e[1], e[1]), literal[1:-1])


def _checked(matcher: Matcher) -> Matcher:
    if matcher.label == "__name__":
        raise Invalid(NAMES_A_METRIC(), field="selector")
    if "~" in matcher.operator:
        try:
            re.compile(_UNICODE_CLASS.sub("x", matcher.value))
        except (re.error, OverflowError, RecursionError):
            raise Invalid(BAD_PATTERN(label=matcher.label), field="selector") from None
    return matcher
