"""Words and numbers as the reader's language writes them. What comes out is plain text, which Jinja escapes."""

from collections.abc import Callable
from typing import Any

from core.dhcp import mac_with_colons
from core.messages import Message, Phrase, translate
from core.times import rfc3339
from webapp import browser


def gettext(english: str, **params: Any) -> str:
    """Without parameters, any `{name}` is left for the browser to fill."""
    shown = {name: number(value) if type(value) is int else value for name, value in params.items()}
    sentence = translate(english, browser.language())
    return sentence.format_map(shown) if shown else sentence


def ngettext(one: str, many: str, n: int, **params: Any) -> str:
    """Only `many` is translated: Chinese has one form."""
    return gettext(one if n == 1 and browser.language() == "en" else many, n=n, **params)


def say(message: Message | Phrase | None) -> str:
    if isinstance(message, Phrase):
        message = message()
    return message.text(browser.language()) if message else ""


def number(value: int) -> str:
    return f"{value:,}"


FILTERS: dict[str, Callable[..., Any]] = {"say": say, "number": number, "mac": mac_with_colons, "rfc3339": rfc3339}
