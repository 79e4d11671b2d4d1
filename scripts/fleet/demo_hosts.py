"""The demo company's servers as hosts: a region for each site, and a third whose source is down."""

import time

from scripts.fleet.demo import SITES, Site
from scripts.fleet.fleet import Fleet
from scripts.fleet.metrics import Labels, round_of

FAILING_REGION = "recovery-site"

_WINDOWS = {"os_type": "Windows", "os_name": "Windows Server 2022", "os_version": "10.0.20348"}
# Command lines and their listening ports, by a server's name without its number. The others run Windows.
_PROGRAMS = {
    "mail": [("/usr/lib/postfix/sbin/master -w", "25,587"), ("/usr/sbin/dovecot -F", "993")],
    "web": [("/usr/sbin/nginx -g daemon off;", "80,443"), *[("/usr/sbin/php-fpm --nodaemonize", "")] * 3],
    "sql": [("/usr/bin/postgres -D /srv/pgdata", "5432"), ("/usr/bin/pg_dump postgres://backup:s3cret@sql01/erp", "")],
    "git": [("/usr/bin/gitea web --config /etc/gitea/app.ini", "3000")],
    "backup": [("/usr/bin/rclone sync /backup remote: --sftp-pass s3cret", "")],
    "vpn": [("/usr/sbin/openvpn --config /etc/openvpn/server.conf", "1194")],
    "mes": [("/usr/bin/java -Ddb.password=s3cret -jar mes.jar", "8080"), ("/usr/bin/java -jar labels.jar", "8081")],
}


def build_regions(fleet: Fleet) -> None:
    for site in SITES:
        fleet.add_region(site.name)
    fleet.add_region(FAILING_REGION).error = (422, "cannot read from storage: no space left on device")
    report_hosts(fleet)


def expected_hosts(region_name: str) -> list[dict[str, str]]:
    sites = [site for site in SITES if site.name == region_name]
    return [{"ip": ip, "name": name, "organization": "IT"} for site in sites for ip, name in _servers(site)]


def report_hosts(fleet: Fleet) -> None:
    """Push a new round of every host."""
    for site in SITES:
        region = fleet.regions[site.name]
        region.push(series for ip, name in _servers(site) for series in _round(ip, name))
        region.forget(before=time.time() - 300)


def _servers(site: Site) -> list[tuple[str, str]]:
    return [(f"{site.server_prefix}.{host}", f"{name}.{site.domain}") for host, name in enumerate(site.servers, 10)]


def _round(address: str, name: str) -> list[Labels]:
    programs = _PROGRAMS.get(name.partition(".")[0].removeprefix("sz-").rstrip("0123456789"))
    processes = [
        {"pid": str(700 + 37 * place), "name": exe.rpartition("/")[2], "exe": exe, "arg": arg, "ports": ports}
        for place, (arg, ports) in enumerate([("/usr/sbin/sshd -D", "22"), *programs] if programs else [])
        for exe in arg.split()[:1]
    ]
    host, *running = round_of(address, name, processes)
    mac = "02:00:" + ":".join(f"{int(part):02x}" for part in address.split("."))
    return [{**host, "mac_address": mac, **({} if programs else _WINDOWS)}, *running]
