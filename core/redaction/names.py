"""Secrets that follow their name: flags, assignments, headers, JSON, XML, queries and connection strings."""

import re
from collections.abc import Iterator

from core.redaction import values
from core.redaction.finders import Finder, Span
from core.redaction.values import QUOTE
from core.redaction.vocabulary import SHORT_NAMES, STEMS, Kind, is_file, is_prose, is_secret, kind_of

# A value is judged by its beginning, so that one that is left readable is not read again for each name inside it.
_SAMPLE = re.compile(rf"""{QUOTE}(?P<quoted>[^"']{{0,120}})|[&;]?[^ "'&;,)]{{0,120}}""")
_LONGEST_NAME = 80

_STEM = re.compile("|".join((*STEMS, *SHORT_NAMES)))
_NAME_REST = re.compile(r"[\w.-]*+")
_LINK = re.compile(
    rf"""(?P<pair>(?:{QUOTE},?\ *+|,?\ ++)(?:{QUOTE})?value(?:{QUOTE})?\ ?[=:]\ *+)
    |(?P<equals>(?:{QUOTE})?\]?(?:\ *+(?:=>|:=)\ *+|(?:\ |\\t)++=(?:\ |\\t)*+|=(?:\ (?=["']))?|%3[dD]))
    |(?P<colon>(?:{QUOTE}|&quot;|%22)?\ ?(?:[:：＝](?!:)|%3[aA])\ *+)
    |(?P<element>(?:\ [\w:]++="[^"<>]{{0,80}}+")*+>(?=[^<]))
    |(?P<registry>"?(?:\ /t\ \w++|\ /f){{0,2}}\ /d\ ++)
    |(?P<listed>{QUOTE}(?:,\ *+|\ ++)(?={QUOTE}))
    |(?P<call>\((?={QUOTE}))
    |(?P<space>\ ++(?:(?:is|was|to):?\ )?)""",
    re.X | re.I,
)
_NEXT_FLAG = re.compile(r"--[a-zA-Z]|-[a-zA-Z][a-zA-Z-]*(?:[ =]|$)|-(?: |$)|(?:[|<]|2?>+|&&)(?:[ /&]|$)|\([A-Z]\w+-")
_ONE_DASH_WORD = re.compile(r"-(?![hu])[a-zA-Z]{4}")
_NEXT_SWITCH = re.compile(r"/[a-zA-Z]+(?:[ :]|$)")
_NO_VALUE = re.compile(r"""$|""|''|\[\]|\{\}|[;&](?: |$|[\w ]{1,40}=)| """)
_ELEMENT_TEXT = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|$)|[^<]*+")
_SHELL_COMMAND = re.compile(r"(?:-l?c|/c|-command|\bssh \S+) \\?[\"']$", re.I)


def _find(text: str) -> Iterator[Span]:
    # The dotted I is the one letter whose lower case is longer.
    lower = text.replace("İ", "I").lower()
    position = 0
    while stem := _STEM.search(lower, position):
        head = text[max(position, stem.start() - _LONGEST_NAME) : stem.start()]
        start = stem.start() - _name_length(head[::-1], 0)
        position = stem.start() + _name_length(text, stem.start())
        name = text[start:position][-2 * _LONGEST_NAME :]
        link = _LINK.match(text, position)
        if link and (kind := kind_of(name)) and (span := _value(text, start, name, kind, link)):
            yield span
            position = max(position, span[1])


def _name_length(text: str, start: int) -> int:
    rest = _NAME_REST.match(text, start)
    return len(rest[0]) if rest else 0


def _value(text: str, name_start: int, name: str, kind: Kind, link: re.Match[str]) -> Span | None:
    start, form = link.end(), link.lastgroup
    before = text[max(name_start - 40, 0) : name_start]
    beginning = _SAMPLE.match(text, start)
    sample = beginning[beginning.lastindex or 0].rstrip("\\]}") if beginning else ""
    quoted = bool(beginning and beginning.lastindex)
    if kind is Kind.DOUBTFUL and before.lower().endswith(("api ", "access ", "secret ", "license ")):
        kind = Kind.KEY
    is_flag = name.startswith("-") or (before.endswith("/") and before[-2:-1] in ("", " ", '"'))
    in_path = not is_flag and before.endswith(("/", "\\"))

    if form == "element":
        content = _ELEMENT_TEXT.match(text, start) if before.endswith(("<", ":")) else None
        return content.span() if content and content[0].strip() else None
    if _NO_VALUE.match(text, start) or not _may_be_secret(name, kind, sample):
        return None
    if name in ("pass", "-pass") and sample.isdigit() and len(sample) < 3:  # a count, as to ffmpeg
        return None
    if name.lower() == "pwd" and not before.endswith(";") and (sample.startswith("/") or is_file(sample)):
        return None
    if form in ("space", "listed", "call"):
        if is_flag:
            found = not _starts_flag(text[start + quoted : start + 60], after=name)
        elif before.lower().endswith(("setx ", "setenv ")):
            found = True
        else:
            found = not in_path and form != "listed" and _follows_in_prose(name, kind, sample, quoted)
        return values.argument(text, start) if found else None
    if form == "colon" and not quoted and not is_flag and (in_path or (link[0].endswith(" ") and is_prose(sample))):
        return None
    preceded_by = "" if link[0][0] in "\\\"'" or _SHELL_COMMAND.search(before) else before.rstrip(" ")[-1:]
    if preceded_by != ";" and before.endswith(" "):
        preceded_by = ""
    if is_flag and preceded_by not in ('"', "'"):
        return values.argument(text, start)
    return values.field(text, start, preceded_by)


def _starts_flag(text: str, after: str) -> bool:
    """A program keeps to one style of flag, so `/x` or `-long` after `--password` is its value."""
    if after.startswith("--") and _ONE_DASH_WORD.match(text):
        return False
    return bool(_NEXT_FLAG.match(text) or (not after.startswith("-") and _NEXT_SWITCH.match(text)))


def _may_be_secret(name: str, kind: Kind, sample: str) -> bool:
    if sample.strip("[{"):
        return is_secret(kind, sample)
    # It starts with punctuation, or is a nested object.
    return kind is not Kind.DOUBTFUL or name.lower().endswith(("secrets", "tokens"))


def _follows_in_prose(name: str, kind: Kind, word: str, quoted: bool) -> bool:
    """As in `with password hunter2` or `requirepass hunter2`, unlike `password authentication failed`."""
    if name.endswith(".") or name in ("passwd", "pass") or is_file(word) or word.startswith(("-", "(")):
        return False
    if name.lower() in ("requirepass", "masterauth", "rootpw", "bindpw", "rocommunity", "rwcommunity"):
        return not is_prose(word)
    if kind is Kind.PASSWORD:
        return quoted or (len(word) >= 6 and any(map(str.isdigit, word)) and any(map(str.isalpha, word)))
    return (kind is Kind.KEY or name == "AUTH") and is_secret(Kind.DOUBTFUL, word)


FINDER = Finder(_find, words=SHORT_NAMES, fragments=STEMS)
