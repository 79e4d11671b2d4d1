"""From a series' labels to what may be stored. Every text passes `Sanitizer.text`, and other labels are dropped."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import msgspec

from core.addresses import as_address
from core.dhcp import mac_digits
from core.hosts.series import PROCESS_GAUGE, Labels
from core.redaction import redact

LONGEST_ERROR = 500

_OS_TYPES = ("Linux", "Windows", "AIX", "Unix")
_ARCHITECTURES = {
    **dict.fromkeys(("x86_64", "amd64", "x64"), "x64"),
    **dict.fromkeys(("aarch64", "arm64"), "arm64"),
    **dict.fromkeys(("i386", "i486", "i586", "i686", "x86"), "x86"),
    **dict.fromkeys(("arm", "armv6l", "armv7l"), "arm"),
}
_MOST_REMEMBERED = 10_000


class RawRow(msgspec.Struct, omit_defaults=True, gc=False):
    """A host's or a process's row in a snapshot. Its JSON is its canonical form."""

    metric: str = msgspec.field(name="__name__")
    ip_addr: str
    time: str = msgspec.field(name="__time__")
    status: str = msgspec.field(name="_status")
    error: str = msgspec.field(default="", name="_error")
    hostname: str = ""
    pid: str = ""
    process_name: str = ""
    arg: str = ""
    exe: str = ""
    cwd: str = ""
    ports: str = ""


class HostReport(msgspec.Struct, gc=False):
    """What a successful row says of its host."""

    address: str
    observed: str
    name: str
    mac: str
    os_type: str
    facts: dict[str, Any]


class Sanitizer:
    """For one read. It remembers its results, since a fleet runs the same programs over and over."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def text(self, text: str, longest: int = 255) -> str:
        if (safe := self._known.get(text)) is None:
            safe = redact(text)
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            if len(text) <= 256:
                self._known[text] = safe
        return safe[:longest]

    def target(self, labels: Labels) -> str:
        target = labels.target()
        return target if as_address(target) else self.text(target)

    def row(self, labels: Labels, target: str, time: float) -> RawRow:
        text = self.text
        status, error = labels.outcome()
        row = RawRow(labels.metric, target, _iso(time), text(status), error and text(error, LONGEST_ERROR))
        if labels.metric != PROCESS_GAUGE:
            row.hostname = text(labels.hostname, 512)
            return row
        row.pid = labels.pid[:255] if labels.pid.isdigit() else text(labels.pid)
        row.process_name, row.arg, row.ports = text(labels.name), text(labels.arg, 1024), text(labels.ports, 1024)
        row.exe, row.cwd = text(labels.exe, 512), text(labels.cwd, 512)
        return row

    def report(self, labels: Labels, row: RawRow) -> HostReport:
        mac = mac_digits(labels.mac_address[:64])
        facts = {
            "os_name": self.text(labels.os_name),
            "os_version": self.text(labels.os_version),
            "os_bit": self.text(labels.os_bits),
            "cpu_model": self.text(labels.cpu_model),
            "cpu_arch": _ARCHITECTURES.get(labels.cpu_architecture.lower(), "other"),
            "cpu_core": _whole(labels.cpu_cores),
            "memory": _whole(labels.memory_gb),
            "disk": _whole(labels.disk_gb),
        }
        name = "" if row.hostname == "unknown" else row.hostname
        return HostReport(row.ip_addr, row.time, name, mac if len(mac) == 12 else "", os_type(labels.os_type), facts)


def os_type(text: str) -> str:
    """The family that the text names anywhere, as `Microsoft Windows Server` does."""
    plain = normalize("NFKC", text[:255]).strip().lower()
    return next((family for family in _OS_TYPES if family.lower() in plain), plain and "other")


def instance_name(address: str, region_name: str) -> str:
    return f"{address}[{region_name}]"


def listening_ports(text: str) -> list[int]:
    return sorted({int(port) for port in re.findall(r"(?<![0-9])[0-9]{1,5}(?![0-9])", text) if 0 < int(port) < 65536})


def _whole(text: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})(\.[0-9]*)?\s*\Z", text)
    return int(digits[1]) if digits else 0


@lru_cache(maxsize=4096)
def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat()
