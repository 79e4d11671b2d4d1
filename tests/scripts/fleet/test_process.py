import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from scripts.fleet import FleetProcess
from tests.support.waiting import eventually

ABANDON_A_FLEET = """
import os
from scripts.fleet import FleetProcess
fleet = FleetProcess("small", 0.1)
print(fleet.pid, flush=True)
os._exit(0)
"""


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_a_fleet_in_another_process_serves_churns_and_stops(data):
    with FleetProcess("flat", 0.01) as fleet:
        agent, before = fleet.agents[0], fleet.truth()
        assert fleet.churn(0.5) == 1000
        zone = data(agent, "GET /dns/zones")[0]["name"]
        served = data(agent, "POST /dns/records/query", {"zone": zone})
        rows = {(row["name"], row["type"], row["value"], row["ttl"]) for row in served}
        assert rows == fleet.truth()[agent.name][zone] != before[agent.name][zone]
        assert fleet.call_counts()[agent.name] == 2
    assert not is_running(fleet.pid)


def test_the_fleet_ends_with_its_parent():
    command = [sys.executable, "-c", ABANDON_A_FLEET]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as parent:
        pid = int(parent.stdout.readline())
    eventually(lambda: not is_running(pid))
