"""Where a value ends, in shells, JSON, URLs and connection strings."""

import re

from core.redaction.finders import Span

QUOTE = r"""\\{0,7}["']"""

_OPENING = re.compile(rf"(?:\$|[bNru])?({QUOTE}|&quot;|%22|[“‘「`])")
_CLOSING = {"“": "”", "‘": "’", "「": "」"}
_AFTER_QUOTE = re.compile(r"""[ ,;&|)\]}>@，。]|/>|[.:](?: |$)|\\*+["'](?:[ ,\]}]|$)|$""")
_BRACED = re.compile(r"\{(?:[^}]++|\}\})*+\}?")
_STRUCTURE = re.compile(r"""[\[{] *+(?:\\*+["']|[\[{])""")
_BRACKET = re.compile(r"""[\[\]{}]|"(?:[^"\\]++|\\.)*+"|\\.""")

# A quote inside a word opens a quoted part only if it is closed within a password's length, at the word's end.
_PART = r"""\\[ "'](?=[\w!-&(*+])|(?<=\w)"[^" ,:][^"]{0,80}+"(?= |$)|(?<=\w)'[^' ,:][^']{0,80}+'(?= |$)"""
_PART += r"""|(?<==)(?:'[^']{1,200}+'|"[^"]{1,200}+")(?= |$)"""
_END_OF_STRING = r"""\\{0,7}["'](?:[,:\]})>]|/>)(?![A-Za-z])|</[\w:]{1,40}+>|[，。；]"""
_NEXT_SETTING = r";[A-Za-z_][\w.-]{0,40}+(?: [A-Za-z][a-z]{1,20}+){0,3}="
_NEXT_FIELD = rf"""{_NEXT_SETTING}|[&,](?:amp;)?[A-Za-z_][\w.\[\]-]{{0,40}}+=|,{QUOTE}|%26\w{{1,40}}+%3[dD]"""
_ARGUMENT = re.compile(rf"(?:{_PART}|(?!{_END_OF_STRING})[^ ])*+")
_FIELD = re.compile(rf"(?:{_PART}|(?!{_END_OF_STRING}|{_NEXT_FIELD})[^ ])*+")
_JOINED = re.compile(r"""(?:\\.|'[^']{0,200}+'|"[^"]{0,200}+"|[^ ])*+""")
_SPACED_FIELD = re.compile(r"""(?:(?! [-/]| [\w.]{1,40}+=)[^;"']){1,200}+(?=;|["'](?: |$))""")
_FIRST_FIELD = re.compile(rf"""(?:(?! [-/])[^;"'=]){{1,80}}+(?={_NEXT_SETTING})""")
_QUOTED_REST = {
    quote: re.compile(rf"(?:\\.|(?! [-/]|[ ;&,][\w.]{{1,40}}+=)[^{quote}]){{1,200}}+(?={quote})") for quote in "\"'"
}


def argument(text: str, start: int) -> Span:
    """The value of a flag, which only a space ends."""
    return _enclosed(text, start) or _bare(text, start, _ARGUMENT)


def field(text: str, start: int, preceded_by: str) -> Span:
    """The value of `name=` or `name:`. `preceded_by` is the character before the name."""
    if enclosed := _enclosed(text, start):
        return enclosed
    span = _bare(text, start, _FIELD)
    # Connection strings, and assignments that are quoted whole, may have spaces in a value.
    spaced = _SPACED_FIELD if preceded_by == ";" else _QUOTED_REST.get(preceded_by, _FIRST_FIELD)
    ends = (" ", ",", "&") if preceded_by == ";" else " "
    if text.startswith(ends, span[1]) and (longer := spaced.match(text, start)):
        return start, max(span[1], longer.end())
    return span


def rest_of_quote(text: str, start: int, quote: str) -> Span:
    return start, _closing(text, start, quote)[0]


def _bare(text: str, start: int, pattern: re.Pattern[str]) -> Span:
    word = pattern.match(text, start)
    return start, start + (len(word[0].rstrip("\\\"',;)]}")) if word else 0)


def _enclosed(text: str, start: int) -> Span | None:
    if opening := _OPENING.match(text, start):
        end, after = _closing(text, opening.end(), _CLOSING.get(opening[1], opening[1]))
        if _AFTER_QUOTE.match(text, after):
            return opening.end(), end
        # The shell joins what follows, as in 'it'\''s'.
        return start, _bare(text, after, _JOINED)[1]
    if _STRUCTURE.match(text, start):
        return start, _balanced_end(text, start)
    if braced := _BRACED.match(text, start):
        return start, _bare(text, braced.end(), _FIELD)[1]
    return None


def _closing(text: str, position: int, quote: str) -> Span:
    """The closing quote. Text that was cut short has none, and all the rest is the value."""
    while (found := text.find(quote, position)) >= 0:
        after = found + len(quote)
        backslashes = found - position - len(text[position:found].rstrip("\\"))
        if backslashes % (2 * len(quote)) or text.endswith("`", position, found):
            position = after
        elif text.startswith(quote, after) and not _AFTER_QUOTE.match(text, after):
            position = after + len(quote)
        else:
            return found, after
    return len(text), len(text)


def _balanced_end(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += (bracket[0] in "[{") - (bracket[0] in "]}")
        if depth == 0:
            return bracket.end()
    return len(text)
