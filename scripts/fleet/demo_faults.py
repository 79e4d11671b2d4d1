"""What has gone wrong in the demo company: a few things for the findings to find."""

from scripts.fleet.demo import SITES, site_agents
from scripts.fleet.fleet import Fleet
from scripts.fleet.scopes import Lease, Reservation
from scripts.fleet.zones import Record


def add_faults(fleet: Fleet) -> None:
    site = SITES[0]
    dns, dhcp = site_agents(fleet, site)
    # A retired server left its alias and its PTR behind, and its successor never got a PTR.
    dns.change_zone(
        site.domain, add=[Record("wiki", "CNAME", f"wiki01.{site.domain}."), Record("wiki02", "A", "10.10.0.31")]
    )
    dns.change_zone("0.10.10.in-addr.arpa", add=[Record("30", "PTR", f"wiki01.{site.domain}.")])
    # The meeting rooms have outgrown their range.
    dhcp.change_scope("10.10.9.0", end="10.10.9.100")
    # A camera was given an address that a desktop still holds.
    office = dhcp.scope("10.10.2.0")
    dhcp.change_scope(
        office.id,
        reservations=[*office.reservations, Reservation("10.10.2.200", "02005e10c0a1", "camera-f2", "Stairwell")],
        leases=[*office.leases, Lease("10.10.2.200", "02005e10d3b7", "desktop-2207", expires=None)],
    )
