"""A simulated fleet of Windows DNS and DHCP agents: one real HTTP server on loopback, each agent below its own path.

It imports nothing from the rest of Netledger, so that tests can hold one against the other.

    with Fleet() as fleet:
        dns = fleet.add_dns("dc1", legacy=True)             # .name .role .url .key
        dns.put_zone("corp.test", [Record("web", "A", "10.0.0.1", 300)])
        dhcp = fleet.add_dhcp("dhcp1")
        dhcp.put_scope("10.0.0.0/24", leases=[Lease("10.0.0.50", "02005e000001", "pc1")])

        dns.fail(Fault.CUT_JSON, target="corp.test", times=1)   # until dns.heal(), if `times` is left out
        gate = dhcp.hold(route="details", moment="after")       # gate.arrived.wait(); ...; gate.release()
        dhcp.missing = {"details", "probe", BODY_ROUTES}        # these answer 404
        dhcp.latency = 0.2

State:   `truth()` is what the Windows server holds, and `listed()` what its agent makes of that on a healthy read.
Traffic: `agent.calls`, `.in_flight` and `.peak_in_flight`; `fleet.peak_busy`; `fleet.forget_calls()`.
Routes:  the names that `fail`, `hold` and `missing` take are the values of each agent class's `routes`.
Size:    `shapes.build` fills a fleet, `fleet.churn` changes it, and `FleetProcess` does both in another process.
Hosts:   `fleet.add_region(name)` is a Prometheus-compatible server. `push` it the series of `round_of` a host.
Demo:    `demo.build_demo(fleet)`, then `demo.step_demo(fleet)` every few seconds. `demo_faults` gives it findings.
"""

from scripts.fleet.agent import Agent
from scripts.fleet.dhcp import DhcpAgent
from scripts.fleet.dns import DnsAgent
from scripts.fleet.faults import Fault, Gate
from scripts.fleet.fleet import Fleet
from scripts.fleet.metrics import Region, round_of
from scripts.fleet.process import FleetProcess
from scripts.fleet.routing import BODY_ROUTES
from scripts.fleet.scopes import Exclusion, Lease, Reservation, Scope
from scripts.fleet.wire import Call
from scripts.fleet.zones import Record, Zone

__all__ = [
    "BODY_ROUTES",
    "Agent",
    "Call",
    "DhcpAgent",
    "DnsAgent",
    "Exclusion",
    "Fault",
    "Fleet",
    "FleetProcess",
    "Gate",
    "Lease",
    "Record",
    "Region",
    "Reservation",
    "Scope",
    "Zone",
    "round_of",
]
