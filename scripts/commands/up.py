import click


@click.command()
@click.option("--demo", is_flag=True, help="Also run a simulated fleet, with separate data.")
def up(demo: bool) -> None:
    """Start Netledger and keep it running until Ctrl-C.

    Reads the environment and the file .env in the current folder. Starts PostgreSQL and Valkey too, unless
    DATABASE_URL and REDIS_URL are set.
    """
    from scripts.launcher.demo import serve_demo
    from scripts.launcher.environment import load_config
    from scripts.launcher.foreground import run_in_foreground, serve

    run_in_foreground(serve_demo if demo else serve, load_config())
    click.echo("Netledger has stopped.")
