"""DHCP failover partners. Each of a pair names the other."""

import uuid

from core.errors import Conflict, Invalid
from core.messages import Phrase
from db import servers
from db.models.servers import Server
from db.statements import lock_subject

NOT_A_PARTNER = Phrase("invalid_server.partner", "The failover partner must be another registered DHCP server.")
TAKEN = Phrase("partner_taken", "{server} has a failover partner already. Clear that one first.")


def lock() -> None:
    """Call before locking any server: a change of partners touches three, in no fixed order."""
    lock_subject("partners")


def pair(server: Server, partner_id: uuid.UUID | None) -> None:
    """Its former partner is left without one."""
    if partner_id == server.partner_id:
        return
    if server.partner_id:
        servers.get(server.partner_id, lock=True).partner_id = None
    if partner_id:
        partner = servers.find(partner_id, lock=True)
        if partner is None or partner is server or partner.role != server.role:
            raise Invalid(NOT_A_PARTNER(), field="partnerId")
        if partner.partner_id:
            raise Conflict(TAKEN(server=partner.name), field="partnerId")
        partner.partner_id = server.id
    server.partner_id = partner_id
