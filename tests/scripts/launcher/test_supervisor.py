import os
import re
import signal

import psutil
import pytest

from scripts.launcher.logs import Log
from scripts.launcher.process import Process
from scripts.launcher.supervisor import Supervisor
from tests.support.processes import alive
from tests.support.waiting import eventually


@pytest.fixture
def shell(tmp_path):
    processes = []

    def start(script):
        name = f"shell-{len(processes)}"
        processes.append(Process(name, ["/bin/sh", "-c", script], os.environ, Log(tmp_path, name)))
        processes[-1].spawn()
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


def test_a_dead_process_comes_back_and_its_orphans_go(shell):
    process = shell("sleep 600 & wait")
    eventually(lambda: len(process.pids) == 2)
    head, child = (psutil.Process(pid) for pid in process.pids)
    with Supervisor([process]):
        head.kill()
        eventually(lambda: process.pids[:1] not in ([], [head.pid]))
    eventually(lambda: not alive([child]))


def test_a_process_that_keeps_dying_waits_longer_each_time_while_a_killed_one_stays_down(shell, caplog):
    failing, killed = shell("exit 3"), shell("sleep 600")
    with Supervisor([failing, killed]):
        killed.kill()
        eventually(lambda: caplog.text.count("ended with code 3") >= 3)
        assert not killed.running
    assert re.findall(r"again in (\S+) s", caplog.text)[:3] == ["0.25", "0.5", "1"]


def test_stop_ends_a_frozen_process_gently_and_a_stubborn_one_by_force(shell):
    gentle = shell("trap 'echo goodbye; exit' TERM; echo hello; sleep 600 & wait")
    stubborn = shell("trap '' TERM; echo hello; sleep 600 & wait")
    stubborn.stop_seconds = 0.2
    eventually(lambda: gentle.log.said("hello") and stubborn.log.said("hello"))
    family = [psutil.Process(pid) for pid in gentle.pids + stubborn.pids]
    gentle.send(signal.SIGSTOP)
    gentle.stop()
    stubborn.stop()
    assert "goodbye" in gentle.log.read()
    eventually(lambda: not alive(family))


def test_the_file_gets_every_line_and_the_console_only_trouble(shell, caplog):
    process = shell("echo '[app] [INFO] fine'; echo '[app] [ERROR] 100%s bad'; echo 'Traceback (most recent call)'")
    eventually(lambda: not process.running)
    process.stop()
    assert len(process.log.read().splitlines()) == 3
    assert caplog.messages == ["shell-0: [app] [ERROR] 100%s bad", "shell-0: Traceback (most recent call)"]
