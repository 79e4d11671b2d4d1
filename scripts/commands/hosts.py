import click


@click.group()
def hosts() -> None:
    """Look after the snapshots of host runs."""


@hosts.command()
def reconcile() -> None:
    """End overdue runs, and remove the rows of replaced batches. Exits with 1 if some could not be removed.

    The workers do the same every few seconds. Running it beside them is safe.
    """
    from actors.hosts.cleanup import clean_up
    from actors.hosts.work import end_overdue_runs
    from scripts.launcher.maintenance import home_database

    with home_database():
        end_overdue_runs()
        result = clean_up()
        cleaned = result.cleaned
        while result.cleaned and result.pending:
            result = clean_up()
            cleaned += result.cleaned
    click.echo(f"cleaned={cleaned} failed={result.failed} pending={result.pending}")
    if result.failed:
        raise SystemExit(1)
