"""A ledger of 2 million current rows and 2 million past ones, with their reads and changes, made in SQL.

Host number n has an A record, a PTR and, up to `LEASES`, a lease. The DNS servers are pairs of replicas.
"""

import hashlib
from ipaddress import IPv4Address

HOSTS = 700_000
LEASES = 600_000
PAST_LEASES = 1_400_000
PAST_RECORDS = 600_000
ZONES = 200
PER_SUBNET = 250
DAYS = 390

_FIRST_ADDRESS = "10.0.0.1"
_DEVICES = ("desktop", "laptop", "phone", "srv")


def address_of(n: int) -> str:
    return str(IPv4Address(_FIRST_ADDRESS) + n // PER_SUBNET * 256 + n % PER_SUBNET)


def mac_of(n: int) -> str:
    return hashlib.md5(str(n).encode()).hexdigest()[:12]


def name_of(n: int) -> str:
    return f"{_DEVICES[n % 4]}-{mac_of(n)[4:]}"


def zone_of(n: int) -> str:
    return f"site{n // (HOSTS // ZONES)}.corp.test"


def _address(n: str) -> str:
    return f"('{_FIRST_ADDRESS}'::inet + ({n} / {PER_SUBNET} * 256 + {n} % {PER_SUBNET}))"


def _mac(n: str) -> str:
    return f"left(md5(({n})::text), 12)"


def _name(n: str) -> str:
    return f"(ARRAY{list(_DEVICES)})[({n}) % 4 + 1] || '-' || substr(md5(({n})::text), 5, 8)"


# Forward zones, reverse zones and scopes have target ids from 0, 10,000 and 20,000.
_FORWARD = f"(n / {HOSTS // ZONES})"
_REVERSE = f"(10000 + n / {PER_SUBNET})"
_SCOPE = f"(20000 + n / {PER_SUBNET})"
_START = f"(date_trunc('day', now()) - interval '{DAYS} days')"


def _day(number: str) -> str:
    return f"({_START} + ({number}) * interval '1 day')"


def _past(table: str, count: int, rows: int, target: str, values: dict[str, str]) -> str:
    """Each row's earlier holders, one after another, for 80 days each."""
    return f"""INSERT INTO {table}_history (id, target_id, since, until, {", ".join(values)})
        SELECT n, {target}, {_day("turn * 100 + n % 100")}, {_day("turn * 100 + n % 100 + 80")},
            {", ".join(values.values())}
        FROM generate_series(0, {count - 1}) i, LATERAL (SELECT i % {rows} AS n, i / {rows} AS turn) past"""


def _logged(kind: str, subject: str, *fields: str) -> str:
    pairs = ", ".join(f"'{field}', {field}" for field in fields)
    return f"""SELECT t.server_id, target_id, until, until - interval '1 hour', {subject}, '{kind}', 'removed',
        json_build_object({pairs}) FROM {kind}s_history JOIN targets t ON t.id = target_id"""


_EARLIER = f"{HOSTS} + i"
_YESTERDAY = _day(str(DAYS - 1))
_SUBNET = "set_masklen('10.0.0.0'::inet + id % 10000 * 256, 24)"

# Paused, so that nothing calls them.
SERVERS = [
    {"name": f"server{n}", "agentUrl": f"http://server{n}.invalid", "paused": True}
    | ({"role": "DNS", "replicaGroup": f"group{n // 2}"} if n < 10 else {"role": "DHCP"})
    for n in range(20)
]

STATEMENTS = (
    f"""INSERT INTO targets (id, server_id, key, as_of, read_at)
    SELECT id, (SELECT s.id FROM servers s WHERE name = 'server' || listed.id % 10 + listed.id / 20000 * 10),
        key, now(), date_trunc('day', now()) FROM (
        SELECT id, 'site' || id || '.corp.test' FROM generate_series(0, {ZONES - 1}) id
        UNION ALL SELECT 10000 + n, n % 256 || '.' || n / 256 || '.10.in-addr.arpa'
            FROM generate_series(0, {HOSTS // PER_SUBNET - 1}) n
        UNION ALL SELECT id, host({_SUBNET}) FROM generate_series(20000, {20000 + LEASES // PER_SUBNET - 1}) id
    ) listed (id, key)""",
    f"""INSERT INTO zones (target_id, fingerprint, since, name, type, reverse, dynamic_update, network)
    SELECT id, id, {_START}, key, 'Primary', id >= 10000, 'Secure', CASE WHEN id >= 10000 THEN {_SUBNET} END
    FROM targets WHERE id < 20000""",
    f"""INSERT INTO scopes (target_id, fingerprint, since, external_id, name, description, subnet,
        lease_duration_seconds, state)
    SELECT id, id, {_START}, key, 'Floor ' || id, '', {_SUBNET}, 691200, 'Active' FROM targets WHERE id >= 20000""",
    f"""INSERT INTO target_reads SELECT id, day, CASE WHEN id < 20000 THEN ARRAY[day] ELSE hourly END
    FROM (SELECT day, ARRAY(SELECT generate_series(day, least(now(), day + interval '23 hours'), '1 hour')) hourly
        FROM generate_series({_START}, now(), '1 day') day OFFSET 0) days, targets""",
    f"""INSERT INTO records (target_id, fingerprint, since, name, type, value, ttl, address)
    SELECT {_FORWARD}, n, {_YESTERDAY}, {_name("n")}, 'A', host({_address("n")}), 1200, {_address("n")}
    FROM generate_series(0, {HOSTS - 1}) n
    UNION ALL SELECT {_REVERSE}, n, {_YESTERDAY}, host({_address("n")}) || '.', 'PTR',
        {_name("n")} || '.site' || {_FORWARD} || '.corp.test.', 1200, {_address("n")}
    FROM generate_series(0, {HOSTS - 1}) n""",
    f"""INSERT INTO leases (target_id, fingerprint, since, ip, mac, hostname, state, expires_at)
    SELECT {_SCOPE}, n, {_YESTERDAY}, {_address("n")}, {_mac("n")}, {_name("n")}, 'Active', now() + '8 days'
    FROM generate_series(0, {LEASES - 1}) n""",
    _past(
        "records",
        PAST_RECORDS,
        HOSTS,
        _FORWARD,
        {
            "name": _name(_EARLIER),
            "type": "'A'",
            "value": f"host({_address('n')})",
            "ttl": "1200",
            "address": _address("n"),
        },
    ),
    _past(
        "leases",
        PAST_LEASES,
        LEASES,
        _SCOPE,
        {"ip": _address("n"), "mac": _mac(_EARLIER), "hostname": _name(_EARLIER), "state": "'Active'"},
    ),
    f"""INSERT INTO changes (server_id, target_id, read_at, previous_read_at, subject, kind, action, before)
    {_logged("record", "hashtextextended(name, 0)", "name", "type", "value", "ttl")}
    UNION ALL {_logged("lease", "NULL", "ip", "mac", "hostname", "state", "expires_at")} ORDER BY 3, 2""",
    "VACUUM ANALYZE",
    "CHECKPOINT",
)
