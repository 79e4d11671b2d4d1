"""What the DNS and DHCP pages need to know about servers."""

import uuid
from contextlib import closing
from typing import Any

from actors.sources import connect
from core.edits.changes import Abilities
from core.servers import Endpoint
from db import servers
from db.app import db
from db.models.servers import Server
from webapp.access import can
from webapp.pages.lists import chosen_server


def abilities(server: Any) -> Abilities:
    """What this user can change on this server."""
    if server.read_only or not can(f"{server.role.lower()}.manage"):
        return Abilities()
    with closing(connect(Endpoint(server.role, server.agent_url, "", False, server.legacy))) as source:
        return source.abilities


def of_target(target: Any) -> dict[str, Any]:
    server = servers.describe(target["server_id"])
    return {"server": server, "able": abilities(server)}


def of_role(role: str, creating: str) -> dict[str, Any]:
    """All the role's servers, the one that the URL chooses, and those on which the user can do `creating`."""
    every = db.session.execute(servers.listing().rows().where(Server.role == role)).mappings().all()
    chosen: uuid.UUID | None = chosen_server()
    return {
        "servers": every,
        "server": servers.describe(chosen) if chosen else every[0] if len(every) == 1 else None,
        "writable": [(server.id, server.name) for server in every if creating in abilities(server).actions],
    }
