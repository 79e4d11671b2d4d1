"""The permissions, and what each built-in role may do."""

from collections.abc import Iterable

from core.messages import Phrase

ADMIN = "admin"
# Shows raw host rows, processes and their error text. It is not in `PERMISSIONS`, so no custom role can grant it.
INSPECT_HOSTS = "hosts.inspect"

PERMISSIONS = {
    key: Phrase(f"permission.{key}", english)
    for key, english in {
        "dashboard.read": "See the overview, and the whole snapshot behind it",
        "servers.read": "See servers",
        "servers.manage": "Add, change, test, sync and delete servers",
        "dns.read": "See zones and records",
        "dns.manage": "Change and refresh zones and records",
        "dhcp.read": "See scopes, leases and reservations",
        "dhcp.manage": "Change and refresh scopes, leases and reservations",
        "hosts.read": "See hosts",
        "hosts.manage": "Set up and start the collection of hosts",
        "refresh.manage": "Refresh all servers",
        "export.manage": "Export lists",
        "audit.read": "See tasks and the audit log",
        "notifications.read": "See notifications",
        "notifications.manage": "Mark and clear notifications",
        "settings.base.read": "See the settings",
        "settings.base.manage": "Change the settings",
        "settings.users.read": "See users and roles",
        "settings.users.manage": "Change users and roles, and revoke any API token",
    }.items()
}

_VIEWER = frozenset(key for key in PERMISSIONS if key.endswith(".read"))
_OPERATOR = _VIEWER | {key for key in PERMISSIONS if not key.startswith("settings.")}

BUILTIN_ROLES = {"viewer": _VIEWER, "operator": _OPERATOR, ADMIN: frozenset({*PERMISSIONS, INSPECT_HOSTS})}


def implied_read(permission: str) -> str | None:
    read = permission.removesuffix(".manage") + ".read"
    return read if read in PERMISSIONS else None


def granted(role_keys: Iterable[str], of_custom_roles: Iterable[str]) -> frozenset[str]:
    return frozenset(of_custom_roles).union(*(BUILTIN_ROLES.get(key, ()) for key in role_keys))
