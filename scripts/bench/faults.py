"""The findings that a fleet of `shapes` must have, worked out plainly. Its only faults are those of churned PTRs."""

from collections.abc import Mapping
from typing import Any

from scripts.fleet.zones import reverse_place


def pointer_faults(listed: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The kind and the address of each, from what the fleet's agents list."""
    zones = {zone: rows for name, held in listed.items() if name.startswith("dns") for zone, rows in held.items()}
    hosts = {(f"{name}.{zone}.", value) for zone, rows in zones.items() for name, type, value, _ in rows if type == "A"}
    pointers = {(value, name[:-1]) for rows in zones.values() for name, type, value, _ in rows if type == "PTR"}
    names = {name for name, _ in hosts}
    bare = {address for _, address in hosts} - {address for _, address in pointers}
    return sorted(
        [("ptr_missing", address) for address in bare if reverse_place(address)[0] in zones]
        + [("ptr_mismatch" if name in names else "ptr_orphaned", address) for name, address in pointers - hosts]
    )
