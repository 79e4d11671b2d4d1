import click


@click.command()
@click.option("--accept-new-key", is_flag=True, help="The old secret key is lost. Credentials must be entered again.")
def migrate(accept_new_key: bool) -> None:
    """Create the schema, or bring it up to this release. The first run adds the user admin.

    `netledger up` does the same at each start. The embedded database is backed up first.
    """
    from db import installation
    from scripts.launcher.environment import known_key, load_config
    from scripts.launcher.errors import LaunchError
    from scripts.launcher.foreground import show_first_password
    from scripts.launcher.home import BACKUPS
    from scripts.launcher.maintenance import home_database
    from scripts.prepare import prepare

    config = load_config()
    if config.database_url and not known_key(config):
        raise LaunchError("Set NETLEDGER_SECRET_KEY, the same on every machine. `openssl rand -base64 32` makes one.")
    with home_database(config, create=True):
        password = prepare(None if config.database_url else config.home / BACKUPS, accept_new_key=accept_new_key)
    click.echo(f"The database is ready, at schema {installation.revisions()[-1]}.")
    if password:
        show_first_password(password)
