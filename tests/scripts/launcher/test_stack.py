import signal

import psutil
import pytest

from core.config import read_config
from scripts.client import ApiError, Client
from scripts.launcher.environment import home_environment
from scripts.launcher.errors import LaunchError
from scripts.launcher.stack import Stack
from tests.support.processes import alive
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("clean_environment")


def test_a_stack_works_after_crashes_and_after_everything_is_killed(home):
    with Stack(home, bulk_workers=1) as stack, Client(stack.url) as client:
        assert list(stack.processes) == ["postgres", "valkey", "web", "bulk-1", "quick-1", "scheduler-1"]
        with pytest.raises(ApiError) as refusal:
            client.get("/api/servers")
        assert (refusal.value.status, refusal.value.code) == (401, "unauthorized")
        client.sign_in("admin", stack.new_password)

        before = {process: process.pids[0] for process in stack.processes.values()}
        for process in before:
            process.send(signal.SIGKILL)
        eventually(lambda: all(each.pids[:1] not in ([], [pid]) and each.ready() for each, pid in before.items()))
        assert client.refresh()["status"] == "completed"

        family = [psutil.Process(pid) for process in stack.processes.values() for pid in process.pids]
        stack.kill()
        eventually(lambda: not alive(family))
        stack.start()
        assert client.refresh()["status"] == "completed"
        assert stack.logs().count("database system is ready to accept") == 3


def test_children_and_one_off_commands_get_the_stacks_servers_and_never_inherited_ones(home, monkeypatch, closed_port):
    config = read_config()
    monkeypatch.setenv("DATABASE_URL", f"postgresql://127.0.0.1:{closed_port}/production")
    with Stack(home, env={"NETLEDGER_TIMEZONE": "Asia/Tokyo"}, bulk_workers=0, quick_workers=0) as stack:
        scheduler = psutil.Process(stack["scheduler-1"].pids[0])
        assert scheduler.cwd() == str(home)
        expected = {"DATABASE_URL": stack["postgres"].url, "NETLEDGER_TIMEZONE": "Asia/Tokyo", "TZ": "UTC"}
        assert expected.items() <= scheduler.environ().items()
        with home_environment(config) as variables:
            for name in ("DATABASE_URL", "REDIS_URL", "NETLEDGER_SECRET_KEY"):
                assert variables[name] == stack.variables[name]


def test_a_failed_start_says_why_and_leaves_nothing_running(home):
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(LaunchError, match="NETLEDGER_LANGUAGE"), Stack(home, env={"NETLEDGER_LANGUAGE": "tlh"}):
        pass
    assert [each for each in alive(psutil.Process().children()) if each not in before] == []
