"""Facts about this machine."""

import ipaddress
import platform
import re
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

UNKNOWN = "unknown"
_GIB = 1024**3
# Many machines have the same address on these.
_VIRTUAL_ADAPTERS = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "cni",
    "flannel",
    "cali",
    "kube",
    "podman",
    "lxc",
    "lxd",
    "vmnet",
)


class Adapter(NamedTuple):
    address: str
    mac: str


def adapter(address: str | None) -> Adapter:
    """The one that has `address`, or else the first real one that is up. IPv4 goes before IPv6."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    ranked = []
    for name, entries in psutil.net_if_addrs().items():
        mac = next((entry.address for entry in entries if entry.family == psutil.AF_LINK), UNKNOWN)
        for entry in entries:
            if entry.family in (socket.AF_INET, socket.AF_INET6):
                ip = ipaddress.ip_address(entry.address.partition("%")[0])
                virtual = name.lower().startswith(_VIRTUAL_ADAPTERS)
                rank = (str(ip) != address, name not in up, ip.is_loopback, ip.is_link_local, virtual, ip.version)
                ranked.append((rank, Adapter(address or str(ip), mac.replace("-", ":").lower())))
    return min(ranked, key=lambda each: each[0])[1] if ranked else Adapter(address or "127.0.0.1", UNKNOWN)


def facts() -> dict[str, str]:
    os_name, os_version = _system()
    found = {
        "hostname": socket.gethostname(),
        "os_type": platform.system(),
        "os_name": os_name,
        "os_version": os_version,
        "os_bits": "64-bit" if "64" in platform.machine() or sys.maxsize > 2**32 else "32-bit",
        "cpu_architecture": {"AMD64": "x86_64", "ARM64": "aarch64"}.get(platform.machine(), platform.machine()),
        "cpu_model": _cpu_model(),
        "cpu_cores": str(psutil.cpu_count() or ""),
        "memory_gb": f"{psutil.virtual_memory().total / _GIB:.1f}",
        "disk_gb": f"{size / _GIB:.1f}" if (size := _disk_bytes()) else "",
    }
    return {name: value or UNKNOWN for name, value in found.items()}


def _system() -> tuple[str, str]:
    if platform.system() == "Windows":
        return f"Windows {platform.release()}", platform.version()
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return platform.system(), platform.release()
    return release["NAME"], release.get("VERSION_ID", "")


@cache
def _cpu_model() -> str:
    with suppress(OSError):
        if sys.platform == "win32":
            import winreg

            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"HARDWARE\DESCRIPTION\System\CentralProcessor\0") as key:
                return str(winreg.QueryValueEx(key, "ProcessorNameString")[0]).strip()
        if model := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(errors="replace"), re.M):
            return model[1]
    return platform.processor()


def _disk_bytes() -> int:
    """Local filesystems, each once however often it is mounted."""
    sizes = {}
    for disk in psutil.disk_partitions():
        if disk.fstype not in ("", "squashfs", "iso9660") and not {"cdrom", "remote"} & set(disk.opts.split(",")):
            with suppress(OSError):
                sizes[disk.device] = psutil.disk_usage(disk.mountpoint).total
    return sum(sizes.values())
