"""Leases whose address something else lays claim to: a name, a reservation, a gateway or a host."""

from db import usage
from db.app import inlined
from db.dhcp import IS_DECLINED
from db.findings.names import FULL_NAME, NAMES_A_HOST
from db.findings.working import add_clues, seen, working_table

_LEASE = seen("c.leased_in", "'lease'", "c.lease")
_OF_LEASE = """l.network, l.ip AS address, coalesce(nullif(l.hostname, ''), l.mac) AS other, l.target_id AS leased_in,
    rtrim(concat_ws(' ', host(l.ip), l.mac, l.hostname)) AS lease"""


def prepare() -> None:
    """Each side of a join gets a table of its own, or the planner may pair each lease with each zone.

    Expiry is judged at the read. By the clock, short leases would clear their findings between any two refreshes.
    """
    working_table(
        "holders",
        f"""SELECT leases.target_id, p.network, p.peers, p.key AS scope, p.preferred, ip, mac, hostname, since
        FROM leases JOIN pools p ON p.id = leases.target_id JOIN targets t ON t.id = p.id
        WHERE {usage.is_taken("t.read_at")} AND NOT {inlined(IS_DECLINED)} AND leases.state <> 'ReservedInactive'""",
    )
    working_table(
        "reserved",
        """SELECT r.target_id, p.network, p.peers, p.key AS scope, p.preferred, ip, mac, name
        FROM reservations r JOIN pools p ON p.id = r.target_id""",
    )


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
        "host_records",
        f"""SELECT r.target_id, s.network, r.address, {FULL_NAME} AS name
        FROM records r JOIN sources s ON s.id = r.target_id
        WHERE s.preferred AND s.whole AND r.type = 'A' AND {NAMES_A_HOST} AND EXISTS (SELECT FROM holders)""",
    )
    # The first comparison is the cheap one, and settles most.
    working_table(
        "other_names",
        f"""SELECT {_OF_LEASE}, l.mac, r.target_id, r.name, {_machine("r.name")} AS machine,
            {_machine("l.hostname")} AS holding
        FROM holders l JOIN host_records r ON r.network = l.network AND r.address = l.ip
        WHERE l.preferred AND l.hostname <> '' AND NOT starts_with(r.name, 'xn--')
            AND CASE WHEN split_part(r.name, '.', 1) <> lower(split_part(l.hostname, '.', 1))
                THEN {_machine("r.name")} <> {_machine("l.hostname")} END
            AND NOT EXISTS (SELECT FROM reserved WHERE network = l.network AND ip = l.ip)""",
    )
    working_table(
        "registered",
        f"""SELECT DISTINCT network, address, {_machine("name")} AS holding, true AS is_registered FROM host_records
        WHERE (network, address) IN (SELECT network, address FROM other_names)""",
    )
    working_table(
        "namesakes",
        f"""SELECT network, machine, array_agg(DISTINCT mac) AS macs FROM (
            SELECT network, {_machine("hostname")} AS machine, mac FROM holders l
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
        LEFT JOIN registered USING (network, address, holding)
        WHERE coalesce(mac <> ALL(macs), is_registered IS NULL)""",
        seen("c.target_id", "'record'", "c.name || ' A ' || host(c.address)"),
        _LEASE,
    )


def find_reservation_collisions() -> None:
    """Windows lists a reservation among the leases too, with the same client. Partners are compared elsewhere."""
    add_clues(
        "reservation_collision",
        f"""SELECT {_OF_LEASE}, host(l.ip) AS key, host(l.ip) AS subject, r.target_id,
            rtrim(concat_ws(' ', host(r.ip), r.mac, r.name)) AS reservation
        FROM reserved r JOIN holders l ON l.network = r.network AND l.ip = r.ip
        WHERE r.preferred AND l.preferred AND (l.target_id = r.target_id OR (l.peers, l.scope) <> (r.peers, r.scope))
            AND {_is_another_client("r.mac", "l.mac")}""",
        seen("c.target_id", "'reservation'", "c.reservation"),
        _LEASE,
    )


def find_gateway_collisions() -> None:
    """A router that gets its address by a reservation is meant to have it."""
    add_clues(
        "gateway_collision",
        f"""SELECT {_OF_LEASE}, host(l.ip) AS key, host(l.ip) AS subject
        FROM pools p JOIN holders l ON l.target_id = p.id AND l.ip = p.default_gateway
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
        JOIN holders l ON l.ip = h.address AND l.network = g.network
        WHERE g.deleted_at IS NULL AND h.status = 'reporting' AND l.preferred AND h.last_observed >= l.since
            AND length(l.mac) = 12 AND {_is_another_client("h.mac", "l.mac")}
            AND (h.name = '' OR {_machine("h.name")} <> {_machine("l.hostname")})""",
        seen("NULL", "'host'", "c.host", since="c.first_observed"),
        _LEASE,
    )
