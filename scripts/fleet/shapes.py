"""Fleets of a given size, the same for the same seed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Network
from itertools import islice

from scripts.fleet.churn import random_mac
from scripts.fleet.dhcp import DhcpAgent
from scripts.fleet.dns import DnsAgent
from scripts.fleet.fleet import Fleet
from scripts.fleet.scopes import DAY, Lease
from scripts.fleet.zones import Record, reverse_place

HOSTS_PER_NETWORK = 250
FIRST_EXPIRY = datetime(2099, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Shape:
    """Counts are for each agent. `zones` gives each forward zone's A records, whose PTRs fill the reverse zones."""

    dns_agents: int
    zones: tuple[int, ...]
    reverse_zones: int = 0
    dhcp_agents: int = 0
    scopes: int = 0
    leases: int = 0
    latency: float = 0


SMALL = Shape(dns_agents=5, zones=(16,) * 30, reverse_zones=32, dhcp_agents=1, scopes=54, leases=9)
SHAPES = {
    "large": Shape(dns_agents=4, zones=(15_000, *[250] * 20), reverse_zones=80, dhcp_agents=2, scopes=100, leases=200),
    "tenfold": Shape(4, zones=(150_000, *[2500] * 20), reverse_zones=800, dhcp_agents=2, scopes=100, leases=2000),
    "flat": Shape(dns_agents=4, zones=(25_000, 25_000)),
    "small": SMALL,
    "slow": replace(SMALL, latency=0.2),
    "wide": Shape(dns_agents=160, zones=(16,) * 25, reverse_zones=25, dhcp_agents=40, scopes=50, leases=9),
    "huge": Shape(dns_agents=1, zones=(100_000,)),
    "many zones": Shape(dns_agents=1, zones=(5,) * 2000),
}


def build(fleet: Fleet, shape: str | Shape, scale: float = 1) -> None:
    """Add a shape's agents, all modern. `scale` multiplies the rows in each target, and leaves the targets alone."""
    shape = SHAPES[shape] if isinstance(shape, str) else shape
    networks = IPv4Network("10.0.0.0/9").subnets(new_prefix=24)
    for number in range(1, shape.dns_agents + 1):
        agent = fleet.add_dns(f"dns-{number:03}")
        _fill_zones(agent, [math.ceil(size * scale) for size in shape.zones], shape.reverse_zones, networks)
    leases = math.ceil(shape.leases * scale)
    subnets = IPv4Network("10.128.0.0/9").subnets(new_prefix=min(24, 32 - (leases + 2).bit_length()))
    for number in range(1, shape.dhcp_agents + 1):
        _fill_scopes(fleet, fleet.add_dhcp(f"dhcp-{number:03}"), islice(subnets, shape.scopes), leases)
    for each in fleet.agents.values():
        each.latency = shape.latency


def _fill_zones(agent: DnsAgent, sizes: list[int], reverse_zones: int, networks: Iterator[IPv4Network]) -> None:
    """Deal the hosts out over the /24 networks, of which the first have reverse zones."""
    count = max(reverse_zones, math.ceil(sum(sizes) / HOSTS_PER_NETWORK))
    prefixes = [str(network[0]).removesuffix("0") for network in islice(networks, count)]
    pointers: list[list[Record]] = [[] for _ in prefixes]
    host = 0
    for number, size in enumerate(sizes, 1):
        zone = f"zone{number:02}.{agent.name}.test"
        records = []
        for _ in range(size):
            position, network = divmod(host, count)
            host += 1
            name, label = f"host-{host:06}", str(position + 1)
            records.append(Record(name, "A", prefixes[network] + label))
            if network < reverse_zones:
                pointers[network].append(Record(label, "PTR", f"{name}.{zone}."))
        agent.put_zone(zone, records)
    for prefix, records in zip(prefixes[:reverse_zones], pointers, strict=False):
        agent.put_zone(reverse_place(f"{prefix}0")[0], records)


def _fill_scopes(fleet: Fleet, agent: DhcpAgent, subnets: Iterator[IPv4Network], size: int) -> None:
    for subnet in subnets:
        leases = []
        for position in range(size):
            mac = random_mac(fleet.random)
            expires = FIRST_EXPIRY + timedelta(seconds=fleet.random.randrange(DAY))
            leases.append(Lease(str(subnet[position + 2]), mac, f"pc-{mac[2:]}", expires=expires))
        agent.put_scope(str(subnet), leases=leases)
