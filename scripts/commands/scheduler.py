import click


@click.command()
def scheduler() -> None:
    """Run only the scheduler. Several may run at once: nothing starts twice.

    Needs DATABASE_URL, REDIS_URL and NETLEDGER_SECRET_KEY, and a database that `netledger migrate` has prepared.
    """
    from scripts.launcher.apart import run_apart
    from scripts.launcher.children import Scheduler

    run_apart(lambda site, _: [Scheduler("scheduler", site)])
