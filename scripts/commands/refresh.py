import time
from typing import TYPE_CHECKING, Any

import click

from scripts.remote import Failure, connected, remote_options

if TYPE_CHECKING:
    from scripts.client import Client

FAILED = 1
RUNNING_ALREADY = 4


@click.command()
@click.option("--wait", is_flag=True, help="Show its progress until it ends. Joins one that is running already.")
@click.option("--only", type=click.Choice(["dns", "dhcp"], case_sensitive=False), help="Servers of one role.")
@remote_options
def refresh(wait: bool, only: str | None, url: str | None, user: str | None) -> None:
    """Refresh every server.

    Exits with 0 once it has started or, with --wait, succeeded; 1 if any server failed; 3 if Netledger cannot be
    reached or refuses; and 4 if, without --wait, such a refresh is running already.
    """
    from scripts.client import ApiError

    kind = f"runtime.refresh.{only}.all" if only else "runtime.refresh.all"
    with connected(url, user) as client:
        try:
            task = client.post("/api/refresh", {"type": kind})
        except ApiError as error:
            if error.code != "refresh_running":
                raise
            if not wait:
                raise Failure(error.body["message"], RUNNING_ALREADY) from None
            task = next(each for each in client.get("/api/refresh/tasks", limit="all")["items"] if each["type"] == kind)
        if not wait:
            click.echo(f"Started the task {task['id']}")
            return
        task = _follow(client, task["id"])
    for failure in task["failedTargets"]:
        line = " ".join(filter(None, [failure["serverName"], failure["target"]])) + f": {failure['error']}"
        click.echo("".join(filter(str.isprintable, line)), err=True)
    click.echo(task["payload"]["message"])
    raise SystemExit(0 if task["status"] == "completed" and not task["failedTargets"] else FAILED)


def _follow(client: "Client", task_id: str) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from scripts.client import FINISHED

    columns = "Zones and scopes", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        bar = progress.add_task("", total=None)
        while True:
            task = client.get(f"/api/refresh/tasks/{task_id}")
            progress.update(bar, completed=task["finishedTargets"], total=task["totalTargets"] or None)
            if task["status"] in FINISHED:
                return task
            time.sleep(0.25)
