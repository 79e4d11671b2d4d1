"""Writes reads at chosen times, through the same functions as a refresh."""

from datetime import UTC, datetime, timedelta

from core.dhcp import Exclusion, Lease, Reservation, Scope
from core.dns import Record, Zone
from core.rows import Content
from core.times import rfc3339
from db import targets
from db.app import transaction
from db.models.servers import Server
from db.servers import save

START = datetime.now(UTC).replace(hour=20, minute=0, second=0, microsecond=0) - timedelta(days=30)


def hour(number):
    return START + timedelta(hours=number)


def stamp(number):
    return rfc3339(hour(number))


def lease(mac, expires=1000, ip="10.0.0.50", state="Active", hostname=None):
    return Lease(ip, f"02005e0000{mac}", hostname or f"pc-{mac}", state, expires and hour(expires))


class Past:
    """One server with one zone or scope. Times are hours from `START`."""

    def __init__(self, name, role="DHCP", lease_hours=192, zone="corp.test", **fields):
        server = Server(name=name, host=name, role=role, agent_url=f"http://{name}.invalid", tls_insecure=False)
        for field, value in {"paused": True, **fields}.items():
            setattr(server, field, value)
        with transaction():
            save(server)
        self.id = server.id
        scope = Scope("10.0.0.0", "Office", "", "10.0.0.0/24", None, None, None, lease_hours * 3600, "Active")
        self.description = scope if role == "DHCP" else Zone(zone, "Primary", zone.endswith(".arpa"), "None")

    def read(self, at, *rows):
        kinds = (Lease, Reservation, Exclusion) if isinstance(self.description, Scope) else (Record,)
        content = Content({kind: [row for row in rows if isinstance(row, kind)] for kind in kinds})
        with transaction():
            targets.store_listing(self.id, [self.description], hour(at) - timedelta(seconds=1))
            (target,) = targets.stalest_first(self.id)
            targets.store_reads([targets.Read(target, hour(at), content)])

    def vanish(self, at, observed=True):
        with transaction():
            targets.remove([target.id for target in targets.stalest_first(self.id)], hour(at), observed=observed)
