"""Text for users. What is stored is a code and its parameters; the sentence is made when it is shown.

English stands beside the code that uses it. Translations are gettext catalogs in `core/locale/<language>/`,
one per subject.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Self

from babel.messages.pofile import read_po

from core.config import config

TEMPLATES: dict[str, str] = {}


@dataclass(frozen=True)
class Message:
    """A parameter may itself be a `Message`, such as the reason inside a failure."""

    code: str
    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def error_code(self) -> str:
        """As the API gives it: `invalid_record.ttl` is `invalid_record`."""
        return self.code.partition(".")[0]

    def text(self, language: str | None = None) -> str:
        """The sentence, in `NETLEDGER_LANGUAGE` unless another language is given."""
        params = {key: v.text(language) if isinstance(v, Message) else v for key, v in self.params.items()}
        return translate(TEMPLATES[self.code], language).format_map(params)

    def to_json(self) -> dict[str, Any]:
        params = {key: v.to_json() if isinstance(v, Message) else v for key, v in self.params.items()}
        return {"code": self.code, "params": params}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        params = {key: cls.from_json(v) if isinstance(v, dict) else v for key, v in stored["params"].items()}
        return cls(stored["code"], params)


class Phrase:
    """Declares a message. Call it with the template's `{parameters}` to get one.

    Stored rows keep the code, so never rename or remove one without a migration.
    """

    def __init__(self, code: str, template: str) -> None:
        if TEMPLATES.setdefault(code, template) != template:
            raise ValueError(f"Two phrases have the code {code}")
        self.code = code

    def __call__(self, **params: Any) -> Message:
        return Message(self.code, params)


def translate(english: str, language: str | None = None) -> str:
    return catalog(language or config().language).get(english, english)


@cache
def catalog(language: str) -> dict[str, str]:
    folder = files("core") / "locale" / language
    translations: dict[str, str] = {}
    for path in folder.iterdir() if folder.is_dir() else ():
        with path.open("rb") as source:
            translations |= {str(entry.id): str(entry.string) for entry in read_po(source) if entry.id}
    return translations
