"""What a Windows DNS server holds, and the changes that it accepts."""

from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv6Address
from typing import NamedTuple, Self

from scripts.fleet.wire import AgentError

DEFAULT_TTL = 3600
TXT_STRING_LENGTH = 255
HOST_VALUED_TYPES = {"CNAME", "PTR", "NS", "MX", "SRV"}


class Record(NamedTuple):
    """`name` is relative to the zone, also for a PTR: "@", "web", "7". Line breaks part the strings of a TXT value.

    `aging` marks a record that its host registered, which legacy agents can misread.
    """

    name: str
    type: str
    value: str
    ttl: int = DEFAULT_TTL
    aging: bool = False

    def shares_name_and_type(self, other: "Record") -> bool:
        return self.type == other.type and self.name.lower() == other.name.lower()

    def same_as(self, other: "Record") -> bool:
        return self.shares_name_and_type(other) and self._comparable() == other._comparable()

    def _comparable(self) -> str:
        if self.type == "TXT":
            return " ".join(self.value.replace('" "', "").replace("\n", "").split())
        return self.value.lower().rstrip(".")

    def as_stored(self) -> Self:
        """In Windows' own spelling. Raises ValueError for an address that is none."""
        value = self.value
        if self.type == "A":
            value = str(IPv4Address(value))
        elif self.type == "AAAA":
            value = str(IPv6Address(value))
        elif self.type in HOST_VALUED_TYPES:
            value = value.rstrip(".") + "."
        elif self.type == "TXT" and "\n" not in value:
            value = "\n".join(value[n : n + TXT_STRING_LENGTH] for n in range(0, len(value), TXT_STRING_LENGTH))
        return self._replace(value=value)


@dataclass(frozen=True)
class Zone:
    """`records` leaves out the SOA, which is made of `authority` (primary and mailbox) and `serial`."""

    name: str
    records: tuple[Record, ...]
    authority: str
    serial: int = 1
    type: str = "Primary"
    dynamic_update: str = "Secure"
    loaded: bool = True  # False is a secondary that never got its transfer: listed, but not readable

    @property
    def reverse(self) -> bool:
        return self.name.lower().endswith((".in-addr.arpa", ".ip6.arpa"))

    def all_records(self, timers: str = "") -> list[Record]:
        """The apex first, with the SOA after its name servers."""
        apex = [record for record in self.records if record.name == "@"]
        if self.authority:
            apex.append(Record("@", "SOA", f"{self.authority} {self.serial}{timers}"))
        return apex + [record for record in self.records if record.name != "@"]

    def holds(self, record: Record) -> bool:
        return any(map(record.same_as, self.records))

    def adding(self, record: Record) -> Self:
        self._check_writable()
        if self.holds(record):
            raise AgentError(f"{record.name} already has this {record.type} record")
        types = {other.type for other in self.records if other.name.lower() == record.name.lower()}
        if types and "CNAME" in (record.type, *types):
            raise AgentError(f"a CNAME cannot share the name {record.name}")
        return replace(self, records=(*self.records, record))

    def without(self, record: Record) -> Self:
        self._check_writable()
        return replace(self, records=tuple(other for other in self.records if not record.same_as(other)))

    def _check_writable(self) -> None:
        if self.type != "Primary":
            raise AgentError(f"{self.name} is not a primary zone")


def reverse_place(address: str) -> tuple[str, str]:
    """The /24 reverse zone of an IPv4 address, and the address's name in it."""
    label, zone = IPv4Address(address).reverse_pointer.split(".", 1)
    return zone, label
