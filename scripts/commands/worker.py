import click

from scripts.launcher.pools import BULK, QUICK

PROCESSES = click.IntRange(0, 64)
THREADS = click.IntRange(1, 256)


@click.command(context_settings={"show_default": True})
@click.option("--bulk", type=PROCESSES, default=BULK.processes, help="Processes for syncs and host runs.")
@click.option("--bulk-threads", type=THREADS, default=BULK.threads, help="Calls that each makes at once.")
@click.option("--quick", type=PROCESSES, default=QUICK.processes, help="Processes for edits and single refreshes.")
@click.option("--quick-threads", type=THREADS, default=QUICK.threads, help="Calls that each makes at once.")
def worker(bulk: int, bulk_threads: int, quick: int, quick_threads: int) -> None:
    """Run only workers.

    Needs DATABASE_URL, REDIS_URL and NETLEDGER_SECRET_KEY, and a database that `netledger migrate` has prepared.
    """
    from scripts.launcher.apart import run_apart
    from scripts.launcher.children import workers

    if not (bulk or quick):
        raise click.UsageError("--bulk and --quick cannot both be 0.")
    pools = BULK._replace(processes=bulk, threads=bulk_threads), QUICK._replace(processes=quick, threads=quick_threads)
    run_apart(lambda site, _: workers(site, *pools))
