"""A real BIND on loopback, for the benchmark and the tests. It never calls out."""

import base64
import os
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import dns.tsig

from scripts.launcher.logs import Log
from scripts.launcher.process import Process
from scripts.launcher.server import free_port

HOST = "127.0.0.1"
KEY_NAME = "netledger"
OPEN_TO_THE_KEY = f"allow-transfer {{ key {KEY_NAME}; }}; allow-update {{ key {KEY_NAME}; }};"
_OPTIONS = """listen-on-v6 { none; }; recursion no; notify no; dnssec-validation no; allow-transfer { none; };
    pid-file none; session-keyfile none; check-names primary ignore;"""


def find_named() -> str | None:
    return shutil.which("named", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))


class Bind(Process):
    """Zones are loaded by `start` or `restart`. `key` is what Netledger is given, and `tsig` is for dnspython."""

    def __init__(self, program: str, folder: Path) -> None:
        self.port = free_port()
        self.url = f"dns://{HOST}:{self.port}"
        self.secret = base64.b64encode(secrets.token_bytes(32)).decode()
        self.key = f"hmac-sha256:{KEY_NAME}:{self.secret}"
        self.tsig = dns.tsig.Key(KEY_NAME, self.secret)
        self._folder = folder
        self._zones: dict[str, str] = {}
        command = [program, "-g", "-4", "-n", "1", "-c", str(folder / "named.conf")]
        super().__init__("named", command, {}, Log(folder, "named", re.compile("exiting|fatal")))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def put_zone(self, name: str, lines: Iterable[str], options: str = OPEN_TO_THE_KEY, serial: int = 1) -> None:
        """`lines` follow an SOA and an NS record in the zone's file."""
        path = self._folder / f"{name.replace('/', '_')}.zone"
        head = ["$TTL 3600", f"@ SOA ns.invalid. admin.invalid. {serial} 7200 900 1209600 300", "@ NS ns.invalid."]
        path.write_text("\n".join([*head, *lines, ""]), encoding="utf-8")
        self._zones[name] = f'zone "{name}" {{ type primary; file "{path}"; {options} }};'

    def spawn(self) -> None:
        statements = [
            f'options {{ directory "{self._folder}"; listen-on port {self.port} {{ {HOST}; }}; {_OPTIONS} }};',
            "controls { };",
            f'key "{KEY_NAME}" {{ algorithm hmac-sha256; secret "{self.secret}"; }};',
        ]
        (self._folder / "named.conf").write_text("\n".join([*statements, *self._zones.values()]), encoding="utf-8")
        super().spawn()

    def ready(self) -> bool:
        # It listens before its zones are loaded.
        return self.log.said("all zones loaded")
