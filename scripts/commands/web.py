import click


@click.command()
@click.option("--processes", type=click.IntRange(1, 64), default=1, show_default=True)
def web(processes: int) -> None:
    """Run only the web server, on SERVER_HOST and SERVER_PORT.

    Needs DATABASE_URL, REDIS_URL and NETLEDGER_SECRET_KEY, and a database that `netledger migrate` has prepared.
    """
    from scripts.launcher.apart import run_apart
    from scripts.launcher.children import Web, allow_many_connections, listen

    allow_many_connections()
    run_apart(lambda site, config: [Web(site, listen(config.host, config.port), processes)])
