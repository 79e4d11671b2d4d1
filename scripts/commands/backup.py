from pathlib import Path

import click


@click.command()
@click.argument("destination", type=click.Path(path_type=Path), default=".")
@click.option(
    "--with-key/--without-key",
    default=None,
    help="Put the secret key in the file. By default it goes in unless NETLEDGER_SECRET_KEY gives it.",
)
def backup(destination: Path, with_key: bool | None) -> None:
    """Write the whole database to a new file, or to a dated one in a folder (by default the current one).

    Works whether or not Netledger is running.
    """
    from scripts.backups import back_up
    from scripts.launcher.environment import load_config

    back_up(load_config(), destination, with_key)
