"""Leases whose address something else lays claim to: a name, a reservation, a gateway or a host."""

from db.app import inlined
from db.dhcp import IS_CLIENT
from db.findings.names import FULL_NAME, NAMES_A_HOST
from db.findings.working import add_clues, seen, working_table

# The leases that a client holds now.
HOLDERS = f"""(SELECT leases.target_id, p.network, p.peers, p.key AS scope, p.preferred, p.subnet,
        ip, mac, hostname, since, coalesce(nullif(hostname, ''), mac) AS holder,
        rtrim(concat_ws(' ', host(ip), mac, hostname)) AS lease
    FROM leases JOIN pools p ON p.id = leases.target_id WHERE {inlined(IS_CLIENT)})"""
_LEASE = seen("c.leased_in", "'lease'", "c.lease")
_OF_LEASE = "l.network, l.ip AS address, l.holder AS other, l.target_id AS leased_in, l.lease"


def _machine(name: str) -> str:
    """SQL for what stays of a machine's name: NetBIOS cuts it short, and DHCP servers replace its punctuation."""
    label = f"""lower(left(split_part({name}, '.', 1), 15) COLLATE "default")"""
    return f"""translate({label}, '-_ ''', '') COLLATE "C\""""


def _is_another_client(mac: str, client_id: str) -> str:
    """SQL. A client id may wrap its MAC in other bytes, and one that is no MAC cannot be told from a MAC.

    A legacy agent cuts a lease's id to six bytes.
    """
    return f"""({mac} ~ '^(01)?[0-9a-f]{{12}}$' AND strpos({client_id}, right({mac}, 12)) = 0
        AND NOT starts_with({mac}, {client_id}))"""


def find_names_leased_to_others() -> None:
    """A second name for a host is no fault: one on a reserved address, or beside the holder's own name.

    The latter is still left over if another client goes by it, or did so at this address.
    """
    working_table(
        "named_leases",
        f"""SELECT *, bool_or(machine = holding) OVER (PARTITION BY network, address, mac) AS is_registered FROM (
            SELECT {_OF_LEASE}, l.mac, r.target_id, {FULL_NAME} AS name,
                {_machine("r.name")} AS machine, {_machine("l.hostname")} AS holding
            FROM {HOLDERS} l JOIN records r ON r.address = l.ip JOIN sources s ON s.id = r.target_id
            WHERE l.preferred AND l.hostname <> '' AND s.preferred AND s.whole AND s.network = l.network
                AND r.type = 'A' AND {NAMES_A_HOST} AND NOT starts_with(lower(r.name), 'xn--')
        ) joined""",
    )
    working_table(
        "other_names",
        """SELECT * FROM named_leases n WHERE machine <> holding AND NOT EXISTS (
            SELECT FROM reservations r JOIN pools p ON p.id = r.target_id
            WHERE p.network = n.network AND r.ip = n.address)""",
    )
    working_table(
        "namesakes",
        f"""SELECT network, machine, array_agg(DISTINCT mac) AS macs FROM (
            SELECT network, {_machine("hostname")} AS machine, mac FROM {HOLDERS} l
            WHERE EXISTS (SELECT FROM other_names)
            UNION ALL SELECT n.network, n.machine, past.mac
            FROM other_names n JOIN leases_history past ON past.target_id = n.leased_in AND past.ip = n.address
            WHERE {_machine("past.hostname")} = n.machine
        ) known WHERE (network, machine) IN (SELECT network, machine FROM other_names) GROUP BY network, machine""",
    )
    add_clues(
        "name_leased",
        """SELECT n.*, name || ' ' || host(address) AS key, name AS subject
        FROM other_names n LEFT JOIN namesakes USING (network, machine)
        WHERE coalesce(mac <> ALL(macs), NOT is_registered)""",
        seen("c.target_id", "'record'", "c.name || ' A ' || host(c.address)"),
        _LEASE,
    )


def find_reservation_collisions() -> None:
    """Windows lists a reservation among the leases too, with the same client. Partners are compared elsewhere."""
    add_clues(
        "reservation_collision",
        f"""SELECT {_OF_LEASE}, host(l.ip) AS key, host(l.ip) AS subject, r.target_id,
            rtrim(concat_ws(' ', host(r.ip), r.mac, r.name)) AS reservation
        FROM reservations r JOIN pools p ON p.id = r.target_id
        JOIN {HOLDERS} l ON l.network = p.network AND l.ip = r.ip
        WHERE p.preferred AND l.preferred AND (l.target_id = p.id OR (l.peers, l.scope) <> (p.peers, p.key))
            AND {_is_another_client("r.mac", "l.mac")}""",
        seen("c.target_id", "'reservation'", "c.reservation"),
        _LEASE,
    )


def find_gateway_collisions() -> None:
    """A router that gets its address by a reservation is meant to have it."""
    add_clues(
        "gateway_collision",
        f"""SELECT {_OF_LEASE}, host(l.ip) AS key, host(l.ip) AS subject
        FROM pools p JOIN {HOLDERS} l ON l.target_id = p.id AND l.ip = p.default_gateway
        WHERE p.preferred AND NOT EXISTS (SELECT FROM reservations r WHERE r.target_id = p.id AND r.ip = l.ip)""",
        seen("c.leased_in", "'gateway'", "c.subject"),
        _LEASE,
    )


def find_host_collisions() -> None:
    """The host must have reported since the lease began, and differ in name too: it may have several MACs."""
    add_clues(
        "host_collision",
        f"""SELECT {_OF_LEASE}, host(l.ip) AS key, coalesce(nullif(h.name, ''), h.mac) AS subject,
            concat_ws(' ', host(h.address), h.mac, nullif(h.name, ''), '(' || g.name || ')') AS host,
            period.first_observed
        FROM hosts h JOIN regions g ON g.id = h.region_id
        JOIN host_periods period ON (period.region_id, period.address) = (g.id, h.address) AND period.ended_at IS NULL
        JOIN pools p ON p.subnet >>= h.address AND p.network = g.network
        JOIN {HOLDERS} l ON l.target_id = p.id AND l.ip = h.address
        WHERE g.deleted_at IS NULL AND h.status = 'reporting' AND p.preferred AND h.last_observed >= l.since
            AND length(l.mac) = 12 AND {_is_another_client("h.mac", "l.mac")}
            AND (h.name = '' OR {_machine("h.name")} <> {_machine("l.hostname")})""",
        seen("NULL", "'host'", "c.host", since="c.first_observed"),
        _LEASE,
    )
