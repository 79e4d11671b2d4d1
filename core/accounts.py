"""What makes a user, a role or a token valid."""

import re
from collections.abc import Iterable

from core.errors import Invalid
from core.messages import Phrase
from core.permissions import PERMISSIONS, implied_read

SHORTEST_PASSWORD = 6
LONGEST_PASSWORD = 1024

BAD_USERNAME = Phrase("invalid_username", "A user name has 1 to 64 letters, digits or . _ - @, and no spaces.")
BAD_EMAIL = Phrase("invalid_email", "The email address must look like name@example.com.")
BAD_PASSWORD = Phrase("invalid_password", "A password has {least} to {most} characters, and not only spaces.")
BAD_ROLE_KEY = Phrase("invalid_role_key", "A role's key is a letter, then 1 to 40 of a-z, 0-9 and . _ -")
BAD_ROLE_NAME = Phrase("invalid_role_name", "The role needs a name.")
BAD_TOKEN_NAME = Phrase("invalid_token_name", "The token needs a name, such as that of the script that uses it.")
UNKNOWN_PERMISSION = Phrase("invalid_permission", "There is no permission {permission}.")


def clean_username(username: str) -> str:
    if not re.fullmatch(r"[\w.@-]{1,64}", username.strip()):
        raise Invalid(BAD_USERNAME(), field="username")
    return username.strip()


def clean_email(email: str) -> str:
    if not re.fullmatch(r"|[^@\s]+@[^@\s]+", email.strip()):
        raise Invalid(BAD_EMAIL(), field="email")
    return email.strip()


def check_password(password: str, field: str = "password") -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or password.isspace():
        raise Invalid(BAD_PASSWORD(least=SHORTEST_PASSWORD, most=LONGEST_PASSWORD), field=field)
    return password


def clean_role_key(key: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9._-]{1,40}", key := key.strip().lower()):
        raise Invalid(BAD_ROLE_KEY(), field="key")
    return key


def clean_name(name: str, if_blank: Phrase) -> str:
    if not name.split():
        raise Invalid(if_blank(), field="name")
    return " ".join(name.split())


def clean_keys(keys: Iterable[str]) -> list[str]:
    """Each once, in the order given."""
    return list(dict.fromkeys(key.strip().lower() for key in keys if key.strip()))


def clean_permissions(permissions: Iterable[str]) -> list[str]:
    """Whoever may manage something may also see it."""
    chosen = clean_keys(permissions)
    for permission in chosen:
        if permission not in PERMISSIONS:
            raise Invalid(UNKNOWN_PERMISSION(permission=permission), field="permissions")
    return sorted({*chosen, *filter(None, map(implied_read, chosen))})
