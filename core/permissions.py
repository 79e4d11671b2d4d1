"""What each built-in role may do."""

_VIEWER = frozenset(
    {
        "audit.read",
        "dashboard.read",
        "dhcp.read",
        "dns.read",
        "hosts.read",
        "notifications.read",
        "servers.read",
        "settings.base.read",
        "settings.users.read",
    }
)
_OPERATOR = _VIEWER | {
    "dhcp.manage",
    "dns.manage",
    "export.manage",
    "hosts.manage",
    "notifications.manage",
    "refresh.manage",
    "servers.manage",
}
# `hosts.inspect` shows raw rows, processes and error text.
_ADMIN = _OPERATOR | {"hosts.inspect", "settings.base.manage", "settings.users.manage"}

BUILTIN_ROLES = {"viewer": _VIEWER, "operator": _OPERATOR, "admin": _ADMIN}
