from typing import Any

from flask import render_template

from core.messages import Phrase
from core.servers import DHCP
from db import overview, servers
from webapp.access import requires
from webapp.api.servers import ServerSchema
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import listed

blueprint = Pages("agents")
ENTRY = Entry(80, Phrase("page.agents", "Agents"), "hdd-network", "agents_pages.agents")


@blueprint.get("/agents")
@requires("servers.read")
def agents() -> str:
    found = listed(servers.listing(), "/api/servers")
    values: list[dict[str, Any]] = ServerSchema(many=True).dump(found.rows)
    return render_template(
        "agents/agents.html",
        agents=found,
        values={each["id"]: each for each in values},
        holdings=overview.holdings(),
        nothing=overview.Holdings(),
        partners=[(server.id, server.name) for server in servers.with_roles([DHCP])],
    )
