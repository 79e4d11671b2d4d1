"""What every subject's pages share."""

from typing import NamedTuple

from flask import Blueprint

from core.messages import Phrase


class Pages(Blueprint):
    """Its endpoints are named `SUBJECT_pages.VIEW`, since the API has the plain name."""

    def __init__(self, subject: str) -> None:
        super().__init__(f"{subject}_pages", __name__)


class Entry(NamedTuple):
    """A line of the navigation, shown to those who may open `endpoint`. `icon` names a Bootstrap icon."""

    position: int
    label: Phrase
    icon: str
    endpoint: str
