"""Words that are stored in English, such as a server's states and the audit log's actions."""

from core.edits.wording import AUDIT_ACTIONS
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
    "unknown": "Unknown",
    "notifications.read": "Read a notification",
    "notifications.read_all": "Read all notifications",
    "notifications.clear": "Cleared the notifications",
    "settings.user.create": "Created user",
    "settings.user.update": "Updated user",
    "settings.user.disabled": "Disabled or enabled user",
    "settings.user.delete": "Deleted user",
    "settings.user.reset_password": "Reset password",
    "settings.role.create": "Created role",
    "settings.role.update": "Updated role",
    "settings.role.delete": "Deleted role",
    "Updated system base config": "Updated the settings",
}
_ACTIONS = [
    *AUDIT_ACTIONS.values(),
    *(f"{verb} bulk change" for verb in ("Started", "Cancelled", "Finished")),
    *(f"{verb} {subject}" for verb in ("Created", "Updated", "Deleted") for subject in ("server", "region", "webhook")),
    *(f"Queued {work}" for work in ("refresh", "server sync", "DNS zone refresh", "DHCP scope refresh")),
    *("Queued host collect", "Queued host sync", "Updated host settings", "Replaced expected hosts", "Deleted host"),
    *("User login", "User logout", "Changed password", "Created API token", "Revoked API token"),
    *("Checked server health", "Failed request", "Dismissed finding", "Restored finding"),
    *("Tested webhook", "Restored backup", "Exported list", "Cancelled refresh", "Retried refresh"),
]
TERMS = {stored: Phrase(f"term.{stored}", _WORDS.get(stored, stored)) for stored in (*_WORDS, *_ACTIONS)}


def term(stored: str) -> str:
    """A word that is not known here is shown as it is."""
    return say(TERMS[stored]) if stored in TERMS else stored
