"""Against a real Prometheus and a real VictoriaMetrics, each of which also scrapes the real exporter."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scripts.fleet import round_of
from tests.support import metrics
from tests.support.hosts import counts, process
from tests.support.waiting import eventually

WEB, DB, OLD, GONE, HERE = (f"192.0.2.{number}" for number in range(10, 15))
ODD = 'cmdb "7"\\区'
MANY = 2500


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as child:
        try:
            yield child
        finally:
            child.kill()


@pytest.fixture(scope="module")
def began():
    return int(time.time())


@pytest.fixture(scope="module", params=[metrics.prometheus, metrics.victoria_metrics])
def server(request, tmp_path_factory, began):
    status = {"__name__": "collection_status_gauge", "status": "error", "error_type": "timeout", "instance_id": ODD}
    many = [process(pid, arg=f"java -Dn={pid} --password hunter2 " + "x" * 300) for pid in range(MANY)]
    pushes = {
        900: round_of(WEB, "web", [process(99_999)], instance_id=ODD, collection_result_id="a"),
        300: round_of(WEB, "web", many, instance_id=ODD, collection_result_id="b"),
        800: round_of(DB, "db", [process(1)], instance_id=ODD),
        400: [status | {"collection_target": DB}],
        3000: round_of(OLD, "old", [process(7)], instance_id=ODD),
        5000: round_of(GONE, "gone", instance_id=ODD),
        100: round_of(WEB, "elsewhere", instance_id="cmdb_8"),
    }
    samples = [(labels, began - age) for age, series in pushes.items() for labels in series]
    exporter = Path(sys.executable).with_name("netledger"), "host-exporter", "--port=0", f"--address={HERE}"
    with ExitStack() as stack:
        serving = stack.enter_context(running(*exporter, "--instance-id=here")).stdout.readline()
        yield stack.enter_context(request.param(tmp_path_factory.mktemp("metrics"), samples, serving.split("/")[2]))


def test_pushed_rounds_are_read_with_their_own_times(hosts, server, began):
    hosts.configure(collect_interval_minutes=29)
    region = hosts.api.post("/api/regions", {"name": "a", "sourceUrl": server.url, "selector": f"instance_id=`{ODD}`"})
    eventually(lambda: hosts.api.post(f"/api/regions/{region['id']}/test")["hasSamples"])

    run = hosts.collect()

    assert run["status"] == "partial_success"
    assert counts(run, "all", "host_failed", "raw_host", "raw_process") == (2, 1, 3, MANY + 1)
    assert run["message"]["last_time"] == f"{datetime.fromtimestamp(began - 300, UTC):%Y-%m-%d %H:%M:%S%z}"
    rows = hosts.rows()
    assert (rows[0]["ip_addr"], rows[0]["_error"]) == (DB, "timeout")
    assert rows[3]["arg"].startswith("java -Dn=0 --password *** x")
    assert {address: host["hostname"] for address, host in hosts.by_address().items()} == {WEB: "web", OLD: "old"}


def test_a_query_that_the_server_refuses_is_explained(hosts, server):
    # Python knows look-ahead, and the servers do not.
    result = hosts.api.post("/api/regions/test", {"sourceUrl": server.url, "selector": 'job=~"(?=a)"'})

    assert (result["status"], result["code"], "regexp" in result["detail"]) == ("Offline", "metrics.query_failed", True)


def test_a_process_is_seen_through_the_exporter_until_it_ends(hosts, server):
    hosts.api.post("/api/regions", {"name": "here", "sourceUrl": server.url, "selector": 'instance_id="here"'})

    def collected(pid):
        """None until the host has been scraped."""
        time.sleep(0.5)  # runs back to back would starve the exporter
        if hosts.collect()["status"] == "success":
            return [each for each in hosts.processes(HERE) if each["pid"] == str(pid)]
        return None

    listen = "import socket, sys; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1]); input()"
    with running(sys.executable, "-uc", listen, "--password", "hunter2", stdin=subprocess.PIPE) as child:
        port = int(child.stdout.readline())
        (seen,) = eventually(lambda: [each for each in collected(child.pid) or () if each["ports"]], 120)

    assert (seen["ports"], seen["arg"].endswith("--password ***")) == ([port], True)
    assert hosts.by_address()[HERE]["hostname"] == socket.gethostname()
    eventually(lambda: collected(child.pid) == [])
