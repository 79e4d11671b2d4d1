"""Words that are stored in English, such as a server's states and the audit log's actions."""

from core.messages import Phrase
from webapp.pages.text import say

_WORDS = {
    "Primary": "Primary",
    "Secondary": "Secondary",
    "Stub": "Stub",
    "Forwarder": "Forwarder",
    "None": "None",
    "Secure": "Secure only",
    "Nonsecure": "Secure and not secure",
    "NonsecureAndSecure": "Secure and not secure",
    "Active": "Active",
    "Inactive": "Inactive",
    "ReservedActive": "Reserved, in use",
    "ReservedInactive": "Reserved, not in use",
}
TERMS = {stored: Phrase(f"term.{stored}", english) for stored, english in _WORDS.items()}


def term(stored: str) -> str:
    """A word that is not known here is shown as it is."""
    return say(TERMS[stored]) if stored in TERMS else stored
