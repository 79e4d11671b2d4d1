"""A real Kea DHCPv4 server and its control agent. It is given no interface, so it opens no DHCP socket."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import requests

from scripts.launcher.logs import Log
from scripts.launcher.process import Process
from scripts.launcher.server import free_port
from tests.support.programs import installed

USER, PASSWORD = "netledger", "kea: pass word"
HOOK_FOLDERS = ("lib/*/kea/hooks", "lib*/kea/hooks")


class _Daemon(Process):
    def __init__(self, program, folder, section, settings):
        self._file = folder / f"{program}.json"
        self._section = section
        self.write(settings)
        env = {"KEA_PIDFILE_DIR": str(folder), "KEA_LOCKFILE_DIR": str(folder)}
        log = Log(folder, program, re.compile("FATAL|ERROR"))
        super().__init__(program, [installed(program), "-c", str(self._file)], env, log)

    def write(self, settings):
        self._file.write_text(json.dumps({self._section: settings}, ensure_ascii=False), encoding="utf-8")

    def ready(self):
        return self.log.said("_STARTED")


class Kea:
    def __init__(self):
        installed("kea-dhcp4")
        # A socket's path must be short, and pytest's are not.
        self._folder = Path(tempfile.mkdtemp(prefix="kea-"))
        self._socket = {"socket-type": "unix", "socket-name": str(self._folder / "dhcp4")}
        port = free_port()
        self.url, self.key = f"http://127.0.0.1:{port}", f"{USER}:{PASSWORD}"
        channel = {
            "http-host": "127.0.0.1",
            "http-port": port,
            "authentication": {"type": "basic", "clients": [{"user": USER, "password": PASSWORD}]},
            "control-sockets": {"dhcp4": self._socket},
        }
        self.dhcp = _Daemon("kea-dhcp4", self._folder, "Dhcp4", self._settings({}))
        self._agent = _Daemon("kea-ctrl-agent", self._folder, "Control-agent", channel)

    def __enter__(self):
        self.dhcp.start()
        self._agent.start()
        return self

    def __exit__(self, *error):
        self._agent.kill()
        self.dhcp.kill()
        shutil.rmtree(self._folder)

    def configure(self, settings, leases=()):
        """Start again with these settings, and with leases that `lease_line` made."""
        self.dhcp.kill()
        columns = "address,hwaddr,client_id,valid_lifetime,expire,subnet_id,fqdn_fwd,fqdn_rev,hostname,state"
        (self._folder / "leases.csv").write_text("\n".join([f"{columns},user_context", *leases, ""]), encoding="utf-8")
        self.dhcp.write(self._settings(settings))
        self.dhcp.start()

    def command(self, name, arguments):
        request = {"command": name, "service": ["dhcp4"], "arguments": arguments}
        with requests.Session() as session:
            session.trust_env = False
            (answer,) = session.post(self.url, json=request, auth=(USER, PASSWORD), timeout=30).json()
        assert answer["result"] == 0, answer

    def _settings(self, settings):
        hook, *_ = (path for place in HOOK_FOLDERS for path in Path("/usr").glob(f"{place}/libdhcp_lease_cmds.so"))
        return {
            "hooks-libraries": [{"library": str(hook)}],
            "expired-leases-processing": {"reclaim-timer-wait-time": 0, "flush-reclaimed-timer-wait-time": 0},
            **settings,
            "interfaces-config": {"interfaces": []},
            "control-socket": self._socket,
            "lease-database": {"type": "memfile", "name": str(self._folder / "leases.csv"), "lfc-interval": 0},
        }


def lease_line(ip, mac, *, subnet=1, hostname="", client_id="", lifetime=3600, expires=4_000_000_000, state=0):
    return f"{ip},{mac},{client_id},{lifetime},{expires},{subnet},0,0,{hostname},{state},"
