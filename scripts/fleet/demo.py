"""A small company with two sites, whose A records, PTR records and leases agree with each other."""

from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from itertools import count
from typing import NamedTuple

from scripts.fleet.churn import random_mac
from scripts.fleet.dhcp import DhcpAgent
from scripts.fleet.dns import DnsAgent
from scripts.fleet.fleet import Fleet
from scripts.fleet.scopes import DAY, Exclusion, Lease, Reservation
from scripts.fleet.zones import Record, reverse_place

HOUR = 3600
CLIENT_TTL = 1200
FIRST_POOL_HOST = 40  # the addresses below are excluded, for printers and other reserved devices


class Network(NamedTuple):
    prefix: str
    name: str
    device: str
    clients: int
    lease_seconds: int = 8 * DAY
    reserved: tuple[tuple[str, str], ...] = ()  # host name and description


class Site(NamedTuple):
    name: str
    legacy: bool
    domain: str
    server_prefix: str
    servers: tuple[str, ...]  # the first two are domain controllers
    aliases: dict[str, str]
    networks: tuple[Network, ...]


SITES = (
    Site(
        name="hq",
        legacy=False,
        domain="corp.example.com",
        server_prefix="10.10.0",
        servers=("dc01", "dc02", "dhcp01", "mail01", "files01", "web01", "sql01", "git01", "backup01", "vpn01"),
        aliases={"www": "web01", "intranet": "web01", "git": "git01", "files": "files01", "autodiscover": "mail01"},
        networks=(
            Network("10.10.1", "Office, floor 1", "desktop", 84, reserved=(("printer-f1", "By the lifts"),)),
            Network("10.10.2", "Office, floor 2", "desktop", 61, reserved=(("plotter-f2", "Design studio"),)),
            Network("10.10.8", "Staff Wi-Fi", "laptop", 132, lease_seconds=8 * HOUR),
            Network("10.10.9", "Meeting rooms", "tablet", 58, lease_seconds=2 * HOUR),
            Network("10.10.20", "Phones", "phone", 47, reserved=(("pbx-gateway", "Trunk line"),)),
        ),
    ),
    Site(
        name="suzhou",
        legacy=True,
        domain="suzhou.example.com",
        server_prefix="10.20.0",
        servers=("sz-dc01", "sz-dc02", "sz-dhcp01", "sz-files01", "sz-mes01", "文件服务器"),
        aliases={"mes": "sz-mes01", "files": "sz-files01"},
        networks=(
            Network(
                "10.20.1", "苏州办公网", "sz-desktop", 43, reserved=(("一楼打印机", "前台"), ("考勤机", "东门入口"))
            ),
            Network("10.20.8", "苏州无线网", "sz-laptop", 56, lease_seconds=8 * HOUR),
            Network("10.20.30", "仓库扫码枪", "sz-scanner", 18, reserved=(("sz-label01", "发货区标签打印机"),)),
        ),
    ),
)


def build_demo(fleet: Fleet) -> None:
    """Add a DNS and a DHCP agent for each site: modern ones at the head office, legacy ones at the plant."""
    for site in SITES:
        dns = fleet.add_dns(f"{site.name}-dns", legacy=site.legacy)
        dhcp = fleet.add_dhcp(f"{site.name}-dhcp", legacy=site.legacy)
        dns.primary = f"{site.servers[0]}.{site.domain}."
        dns.put_zone(site.domain, _service_records(site))
        for prefix in [site.server_prefix, *(network.prefix for network in site.networks)]:
            dns.put_zone(reverse_place(f"{prefix}.0")[0])
        for host, name in enumerate(site.servers, 10):
            _register(dns, site, name, f"{site.server_prefix}.{host}", HOUR)
        for network in site.networks:
            _build_network(fleet, site, network)
        dhcp.latency = dns.latency = 0.15 if site.legacy else 0.05


def step_demo(fleet: Fleet) -> None:
    """Let a device join and one leave, and renew a few leases. Each network stays near the size it began with."""
    site, network = fleet.random.choice([(site, network) for site in SITES for network in site.networks])
    dns, dhcp = site_agents(fleet, site)
    scope_id = f"{network.prefix}.0"
    fleet.forget_calls()  # or they would pile up for as long as the demo runs
    with dns.lock, dhcp.lock:
        # Whoever tries the demo can delete a scope or make it inactive.
        if scope_id not in dhcp.scopes or not dhcp.scope(scope_id).active:
            return
        clients = _clients(dhcp, scope_id)
        if len(clients) <= network.clients:
            _join(fleet, site, network, age=0)
        if clients and len(clients) >= network.clients + fleet.random.randrange(-1, 2):
            _leave(dns, dhcp, site, scope_id, fleet.random.choice(clients))
        _renew(dhcp, scope_id)


def site_agents(fleet: Fleet, site: Site) -> tuple[DnsAgent, DhcpAgent]:
    dns, dhcp = fleet.agents[f"{site.name}-dns"], fleet.agents[f"{site.name}-dhcp"]
    assert isinstance(dns, DnsAgent)
    assert isinstance(dhcp, DhcpAgent)
    return dns, dhcp


def _service_records(site: Site) -> list[Record]:
    records = [
        Record("@", "MX", "10 mail01.corp.example.com."),
        Record("@", "TXT", "v=spf1 mx -all"),
        Record("_dmarc", "TXT", "v=DMARC1; p=quarantine"),
        *(Record(alias, "CNAME", f"{host}.{site.domain}.") for alias, host in site.aliases.items()),
    ]
    services = {"_ldap._tcp": 389, "_ldap._tcp.dc._msdcs": 389, "_kerberos._tcp": 88, "_gc._tcp": 3268}
    for controller in site.servers[:2]:
        host = f"{controller}.{site.domain}."
        records.append(Record("@", "NS", host))
        records += [Record(service, "SRV", f"0 100 {port} {host}", 600) for service, port in services.items()]
    return records


def _build_network(fleet: Fleet, site: Site, network: Network) -> None:
    dns, dhcp = site_agents(fleet, site)
    prefix = network.prefix
    reservations = [
        Reservation(f"{prefix}.{host}", random_mac(fleet.random), f"{name}.{site.domain}", description)
        for host, (name, description) in enumerate(network.reserved, 20)
    ]
    dhcp.put_scope(
        f"{prefix}.0/24",
        name=network.name,
        start=f"{prefix}.10",
        end=f"{prefix}.250",
        lease_seconds=network.lease_seconds,
        exclusions=[Exclusion(f"{prefix}.10", f"{prefix}.{FIRST_POOL_HOST - 1}")],
        leases=[Lease(ip, mac, name) for ip, mac, name, _ in reservations],
        reservations=reservations,
    )
    for reservation in reservations:
        _register(dns, site, reservation.name.partition(".")[0], reservation.ip, HOUR)
    for _ in range(network.clients):
        _join(fleet, site, network, age=fleet.random.randrange(network.lease_seconds // 2))


def _clients(dhcp: DhcpAgent, scope_id: str) -> list[Lease]:
    reserved = {reservation.ip for reservation in dhcp.scope(scope_id).reservations}
    return [lease for lease in dhcp.scope(scope_id).leases if lease.ip not in reserved]


def _expiry(lease_seconds: int, age: int = 0) -> datetime | None:
    now = datetime.now(UTC).replace(microsecond=0)
    return now + timedelta(seconds=lease_seconds - age) if lease_seconds > 0 else None


def _join(fleet: Fleet, site: Site, network: Network, age: int) -> None:
    dns, dhcp = site_agents(fleet, site)
    scope = dhcp.scope(f"{network.prefix}.0")
    if not (ip := next(scope.free_addresses(), None)):
        return
    taken = {lease.hostname.partition(".")[0] for other in dhcp.scopes.values() for lease in other.leases}
    names = (f"{network.device}-{number:04}" for number in count(fleet.random.randrange(1, 2000)))
    name = next(name for name in names if name not in taken)
    lease = Lease(ip, random_mac(fleet.random), f"{name}.{site.domain}", expires=_expiry(scope.lease_seconds, age))
    dhcp.change_scope(scope.id, leases=sorted([*scope.leases, lease], key=lambda lease: IPv4Address(lease.ip)))
    _register(dns, site, name, ip, CLIENT_TTL)


def _leave(dns: DnsAgent, dhcp: DhcpAgent, site: Site, scope_id: str, lease: Lease) -> None:
    dhcp.change_scope(scope_id, leases=dhcp.scope(scope_id).without_lease(lease.ip).leases)
    for zone, record in _host_records(dns, site, lease.hostname.partition(".")[0], lease.ip, CLIENT_TTL):
        dns.change_zone(zone, remove=filter(record.same_as, dns.zone(zone).records))


def _renew(dhcp: DhcpAgent, scope_id: str) -> None:
    scope = dhcp.scope(scope_id)
    expiring = [lease for lease in scope.leases if lease.expires]
    due = sorted(expiring, key=lambda lease: str(lease.expires))[:3]
    expires = _expiry(scope.lease_seconds)
    dhcp.change_scope(scope_id, leases=[row._replace(expires=expires) if row in due else row for row in scope.leases])


def _register(dns: DnsAgent, site: Site, name: str, ip: str, ttl: int) -> None:
    for zone, record in _host_records(dns, site, name, ip, ttl):
        dns.change_zone(zone, add=[record])


def _host_records(dns: DnsAgent, site: Site, name: str, ip: str, ttl: int) -> list[tuple[str, Record]]:
    """A host's A and PTR records, in those of their zones that still exist."""
    reverse_zone, label = reverse_place(ip)
    address, pointer = Record(name, "A", ip, ttl), Record(label, "PTR", f"{name}.{site.domain}.", ttl)
    return [(zone, record) for zone, record in [(site.domain, address), (reverse_zone, pointer)] if zone in dns.zones]
