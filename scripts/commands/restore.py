from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace a database that is in use, after backing it up in the home.")
@click.option("--accept-new-key", is_flag=True, help="The backup's key is lost. Credentials must be entered again.")
def restore(file: Path, replace: bool, accept_new_key: bool) -> None:
    """Load a backup, and migrate it to this release. Stop Netledger first, on every machine.

    If anything fails, the database stays as it was.
    """
    from scripts import backups
    from scripts.launcher.environment import load_config

    backups.restore(load_config(), file, replace=replace, accept_new_key=accept_new_key)
