"""What `netledger status` prints."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.table import Table
from rich.text import Text

from actors.status import Status


def show(state: Status, zone: ZoneInfo) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 200

    def cell(value: object) -> Text:
        if isinstance(value, datetime):
            value = f"{value.astimezone(zone):%Y-%m-%d %H:%M}"
        # Names come from agents, and must not drive the terminal.
        return Text("-" if value in (None, "") else "".join(filter(str.isprintable, str(value))))

    def table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        listed = Table(*columns, box=None, pad_edge=False)
        for row in rows:
            listed.add_row(*map(cell, row))
        if listed.rows:
            console.print()
            console.print(listed)

    for line in [problem.text() for problem in state.problems] or ["All is well."]:
        console.print(Text(line, "red" if state.problems else "green"))
    table(
        ["Process", "Queues", "Threads", "Host", "PID", "Version", "Started"],
        (
            (p.role, ", ".join(p.queues), p.threads or None, p.host, p.pid, p.version, p.started_at)
            for p in state.processes
        ),
    )
    table(["Queue", "Workers", "Messages", "Oldest (s)", "Waiting units", "Running units"], state.queues)
    table(
        ["Running on", "Target", "Step", "Attempt", "Task"],
        ((unit.server, unit.target, unit.step, unit.attempts, unit.task_id) for unit in state.running_units),
    )
    table(
        ["Schedule", "Every (min)", "Last run", "Next run"],
        ((s.title.text(), s.interval_minutes or "off", s.last_run_at, s.next_run_at) for s in state.schedules),
    )
