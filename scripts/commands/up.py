import click


@click.command()
def up() -> None:
    """Start Netledger and keep it running until Ctrl-C.

    Reads the environment and the file .env in the current folder. Starts PostgreSQL and Valkey too, unless
    DATABASE_URL and REDIS_URL are set.
    """
    from scripts.launcher.environment import load_config
    from scripts.launcher.foreground import run_in_foreground, serve

    run_in_foreground(serve, load_config())
