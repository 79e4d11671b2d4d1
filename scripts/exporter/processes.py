"""The processes of this machine, as far as the exporter's user may see them."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import psutil

from core.redaction import redact

_NAME_OF_VALUE = re.compile(r"[\w./-]+=|/\w+:(?!/)|-[pPw](?=\S)")
_NEEDS_QUOTES = re.compile(r"""[\s"';&,]""")


def running() -> list[dict[str, str]]:
    ports = _listening_ports()
    # psutil remembers each process's program, which changes when the process executes another.
    psutil.process_iter.cache_clear()
    listed = []
    for process in psutil.process_iter(["pid", "ppid", "name", "cmdline", "exe", "cwd", "status"]):
        info = process.info
        kernel_thread = psutil.LINUX and not info["cmdline"] and 2 in (info["pid"], info["ppid"])
        if kernel_thread or info["pid"] == 0 or info["status"] == psutil.STATUS_ZOMBIE:
            continue
        listed.append(
            {
                "pid": str(info["pid"]),
                **{name: info[name] or "" for name in ("name", "exe", "cwd")},
                "arg": command_line(info["cmdline"] or ()),
                "ports": ",".join(map(str, sorted(ports[info["pid"]]))),
            }
        )
    return listed


def command_line(arguments: Sequence[str]) -> str:
    """Redacted. Arguments are quoted, so that a password with spaces in it goes whole."""
    # A process that has rewritten its title leaves empty arguments behind.
    return redact(" ".join(_quoted(argument) for argument in arguments if argument))


def _quoted(argument: str) -> str:
    if not _NEEDS_QUOTES.search(argument):
        return argument
    if name := _NAME_OF_VALUE.match(argument):
        argument = argument[name.end() :]
    # A script or document has secrets of its own, which are easier to find before its quotes are escaped.
    value = redact(argument)
    value = json.dumps(value, ensure_ascii=False) if "'" in value else f"'{value}'"
    return name[0] + value if name else value


def _listening_ports() -> defaultdict[int | None, set[int]]:
    ports = defaultdict[int | None, set[int]](set)
    # macOS shows sockets only to root.
    with suppress(psutil.AccessDenied):
        for connection in psutil.net_connections("tcp"):
            if connection.status == psutil.CONN_LISTEN and connection.laddr:
                ports[connection.pid].add(connection.laddr.port)
    return ports
