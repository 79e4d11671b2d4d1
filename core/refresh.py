"""The six types of refresh task."""

from core.servers import DHCP, DNS

ALL = "runtime.refresh.all"
ALL_DNS = "runtime.refresh.dns.all"
ALL_DHCP = "runtime.refresh.dhcp.all"
SERVER = "runtime.refresh.server"
ZONE = "runtime.refresh.dns.zone"
SCOPE = "runtime.refresh.dhcp.scope"

# The types that cover many servers, with the roles that each covers.
FLEET_ROLES = {ALL: (DNS, DHCP), ALL_DNS: (DNS,), ALL_DHCP: (DHCP,)}
