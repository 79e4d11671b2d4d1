"""What the DNS and DHCP pages need to know about servers."""

from typing import Any

from actors.edits.plans import abilities_of
from core.edits.changes import Abilities
from db import servers
from db.models.servers import Server
from webapp.access import can
from webapp.pages.lists import chosen_server


def of_target(target: Any) -> dict[str, Any]:
    """A zone's or scope's server, and what this user can change on it."""
    server = servers.get(target["server_id"])
    return {"server": server, "able": _abilities(server)}


def of_role(role: str, creating: str) -> dict[str, Any]:
    """All the role's servers, the one that the page is about, and those on which the user can do `creating`."""
    every = servers.with_roles([role])
    chosen = chosen_server() or (every[0].id if len(every) == 1 else None)
    return {
        "servers": every,
        "server": chosen and servers.describe(chosen),
        "writable": [(server.id, server.name) for server in every if creating in _abilities(server).actions],
    }


def _abilities(server: Server) -> Abilities:
    return abilities_of(server) if can(f"{server.role.lower()}.manage") else Abilities()
