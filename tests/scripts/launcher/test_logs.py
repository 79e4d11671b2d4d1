import json
import os
import sys

from scripts.launcher.logs import Log
from scripts.launcher.process import Process
from tests.support.waiting import eventually

PROGRAM = """
import logging
from core.logs import current_task, log_as_json
log_as_json()
logging.info("All is well")
logging.getLogger("periodiq").info("Scheduling %s at %s.", "tick", "noon")
for _ in range(3):
    logging.warning("No space")
current_task.set("t1")
try:
    1 / 0
except ZeroDivisionError:
    logging.exception("Step %s failed", "read")
"""


def test_the_file_gets_json_and_the_terminal_gets_the_trouble_in_words(tmp_path, caplog):
    child = Process("child", [sys.executable, "-c", PROGRAM], os.environ, Log(tmp_path, "child"))
    child.spawn()
    eventually(lambda: not child.running and len(caplog.messages) == 2)
    child.stop()
    lines = [json.loads(line) for line in child.log.read().splitlines()]
    assert [(line["level"], line["message"], line.get("task_id")) for line in lines] == [
        ("INFO", "All is well", None),
        ("WARNING", "No space", None),
        ("ERROR", "Step read failed", "t1"),
    ]
    assert caplog.messages[0] == "child: WARNING No space"
    assert caplog.messages[1].startswith("child: ERROR Step read failed (task t1)\nTraceback")
    assert "It said: ZeroDivisionError" in child.log.summary()


def test_a_process_that_said_it_was_ready_stays_so_however_much_it_says_later(tmp_path):
    program = "print('INFO ready'); print('INFO busy\\n' * 3000 + 'INFO done')"
    child = Process("child", [sys.executable, "-c", program], os.environ, Log(tmp_path, "child"))
    child.spawn()
    eventually(lambda: "done" in child.log.read())
    child.stop()
    assert child.log.said("ready")
