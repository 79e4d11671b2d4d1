import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from scripts.exporter import machine, processes
from scripts.exporter.gauges import HostCollector

EXPORTER = [Path(sys.executable).with_name("netledger"), "host-exporter"]
LISTENER = "import socket; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1], flush=True); input()"


@contextmanager
def started(command, **options):
    """The process, and the last word of its first line."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


def scrape(url, pid):
    """The labels of the host, and of one process. The machine's other processes stay out of test reports."""
    with requests.Session() as session:
        session.trust_env = False
        host, running = text_string_to_metric_families(session.get(url, timeout=60).text)
    assert (host.name, running.name) == ("host_info_gauge", "host_proc_usage_info_gauge")
    return host.samples[0].labels, [sample.labels for sample in running.samples if sample.labels["pid"] == str(pid)]


def test_it_serves_the_machine_and_its_redacted_processes_on_loopback(tmp_path):
    command = [*EXPORTER, "--port", "0", "--address", " 192.0.2.10", "--instance-id", "lab"]
    environment = os.environ | {"DATABASE_URL": "not a URL", "NETLEDGER_HOME": str(tmp_path / "home")}
    arguments = ["--password", "two words", os.fsdecode(b"\xff"), "--token=" + "x" * 3000, "end", "y" * 3000]
    with started(command, env=environment, cwd=tmp_path) as (exporter, url):
        assert {each.laddr.ip for each in psutil.Process(exporter.pid).net_connections()} == {"127.0.0.1"}
        with started([sys.executable, "-c", LISTENER, *arguments], cwd=tmp_path) as (child, port):
            host, (process,) = scrape(url, child.pid)
        assert scrape(url, child.pid)[1] == []

    assert (host["ip_addr"], host["instance_id"], host["collect_status"]) == ("192.0.2.10", "lab", "success")
    assert (host["hostname"], int(host["cpu_cores"])) == (socket.gethostname(), os.cpu_count())
    assert (process["ports"], process["cwd"], process["self_device"]) == (port, str(tmp_path), "192.0.2.10")
    assert "--password '***'  --token=*** end yyy" in process["arg"]
    assert len(process["arg"]) == 1024
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_and_a_bad_address_are_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for options, reason in ([], f"Cannot listen on 127.0.0.1, port {port}"), (["--address", "x"], "not an IP"):
            result = subprocess.run([*EXPORTER, "--port", port, *options], capture_output=True, text=True, timeout=60)
            assert result.returncode != 0
            assert reason in result.stderr


def test_it_imports_nothing_that_windows_lacks():
    blocked = ["fcntl", "grp", "pwd", "termios", "gunicorn", "rattler", "db", "actors"]
    # psutil and click choose their modules by platform, so they are imported first.
    script = f"import sys, click, psutil; sys.modules.update(dict.fromkeys({blocked}))\n"
    subprocess.run([sys.executable, "-c", script + "import scripts.cli, scripts.exporter.gauges"], check=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["app", "--password=a b --c", "-v"], "app --password='***' -v"),
        (["app", "--password", 'it\'s "odd" \\', "-v"], 'app --password "***" -v'),
        (["mysql", "-pa b", "shop"], "mysql -p'***' shop"),
        (["env", "DB_PASS=a;b=c", "run"], "env DB_PASS='***' run"),
        (["sh", "-c", "mysql --password='a b' shop"], "sh -c \"mysql --password='***' shop\""),
        (["app", "Server=db;Password=a b;Pooling=no"], "app Server='db;Password=***;Pooling=no'"),
        ([r"C:\Program Files\a.exe", "/password:a b", ""], r"'C:\Program Files\a.exe' /password:'***'"),
    ],
)
def test_an_argument_with_spaces_or_quotes_is_redacted_whole(arguments, expected):
    assert processes.command_line(arguments) == expected


def test_the_address_is_that_of_a_real_adapter(monkeypatch):
    def entries(address, mac):
        pairs = ((psutil.AF_LINK, mac), (socket.AF_INET6, "fe80::1%3"), (socket.AF_INET, address))
        return [SimpleNamespace(family=family, address=value) for family, value in pairs]

    adapters = {
        "Loopback Pseudo-Interface 1": entries("127.0.0.1", ""),
        "vEthernet (WSL)": entries("172.20.0.1", "02-00-5E-00-00-01"),
        "Unplugged": entries("192.0.2.9", "02-00-5E-00-00-02"),
        "Ethernet": entries("192.0.2.10", "02-00-5E-00-00-0A"),
    }
    states = {name: SimpleNamespace(isup=name != "Unplugged") for name in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: adapters)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert machine.adapter(None) == ("192.0.2.10", "02:00:5e:00:00:0a")
    assert machine.adapter("172.20.0.1") == ("172.20.0.1", "02:00:5e:00:00:01")


def test_a_failed_read_is_reported_as_one(monkeypatch):
    def refuse(_kind):
        raise OSError("no table, token=swordfish")

    monkeypatch.setattr(psutil, "net_connections", refuse)
    host, running = HostCollector("192.0.2.10", "").collect()
    labels = host.samples[0].labels
    assert (labels["collect_status"], labels["collect_error"]) == ("failed", "no table, token=***")
    assert len(running.samples) == 0
