"""Random change: of the chosen rows, half get a new value, a quarter get a new neighbour, and a quarter go."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from ipaddress import IPv4Network
from random import Random

from scripts.fleet.agent import Agent
from scripts.fleet.dhcp import DhcpAgent
from scripts.fleet.dns import DnsAgent
from scripts.fleet.scopes import DAY, Lease, Scope
from scripts.fleet.zones import Record, Zone

ACTIONS = ("change", "change", "add", "remove")
SPARE_ADDRESSES = IPv4Network("100.64.0.0/10")


def churn(agents: Iterable[Agent], fraction: float, random: Random) -> int:
    zones: list[tuple[DnsAgent, Zone]] = []
    scopes: list[tuple[DhcpAgent, Scope]] = []
    for agent in agents:
        if isinstance(agent, DnsAgent):
            zones += [(agent, zone) for zone in agent.zones.values()]
        elif isinstance(agent, DhcpAgent):
            scopes += [(agent, scope) for scope in agent.scopes.values()]
    sizes = [len(_records(zone)) for _, zone in zones] + [len(_leases(scope)) for _, scope in scopes]
    total = round(sum(sizes) * fraction)
    if not total:
        return 0
    for index, count in Counter(random.sample(range(len(sizes)), total, counts=sizes)).items():
        if index < len(zones):
            _churn_zone(*zones[index], count, random)
        else:
            _churn_scope(*scopes[index - len(zones)], count, random)
    return total


def random_mac(random: Random) -> str:
    """Locally administered, so that it belongs to no vendor."""
    return f"02{random.getrandbits(40):010x}"


def _records(zone: Zone) -> list[Record]:
    return [record for record in zone.records if record.type != "NS"]


def _leases(scope: Scope) -> list[Lease]:
    return [lease for lease in scope.leases if not lease.reserved]


def _churn_zone(agent: DnsAgent, zone: Zone, count: int, random: Random) -> None:
    added, removed = [], []
    for record in random.sample(_records(zone), count):
        action = random.choice(ACTIONS)
        host = f"new-{random.getrandbits(40):010x}"
        if action != "add":
            removed.append(record)
        if action == "remove":
            continue
        if record.type == "PTR":
            added.append(record._replace(value=f"{host}.{record.value.partition('.')[2]}"))
        elif action == "add":
            added.append(Record(host, "A", _spare_address(random), record.ttl))
        elif record.type == "A":
            added.append(record._replace(value=_spare_address(random)))
        else:
            added.append(record._replace(ttl=record.ttl + 60))
    agent.change_zone(zone.name, add=added, remove=removed)


def _spare_address(random: Random) -> str:
    return str(SPARE_ADDRESSES[random.randrange(SPARE_ADDRESSES.num_addresses)])


def _churn_scope(agent: DhcpAgent, scope: Scope, count: int, random: Random) -> None:
    leases = {lease.ip: lease for lease in scope.leases}
    free = scope.free_addresses()
    for lease in random.sample(_leases(scope), count):
        action = random.choice(ACTIONS)
        if action == "remove":
            del leases[lease.ip]
        elif action == "add" and (ip := next(free, None)):
            mac = random_mac(random)
            leases[ip] = Lease(ip, mac, f"new-{mac[2:]}", expires=lease.expires)
        elif lease.expires:
            leases[lease.ip] = lease._replace(expires=lease.expires + timedelta(seconds=DAY))
        else:
            leases[lease.ip] = lease._replace(mac=random_mac(random))
    agent.change_scope(scope.id, leases=leases.values())
