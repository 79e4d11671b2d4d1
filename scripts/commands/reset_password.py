import os
import secrets

import click


@click.command("reset-password")
@click.argument("username", default="admin")
@click.option("--ask", is_flag=True, help="Type the password, in place of having one made up.")
def reset_password(username: str, ask: bool) -> None:
    """Give a user (by default admin) a new password, and enable it.

    Ends the user's logins and revokes its API tokens. Works whether or not Netledger is running.
    """
    from sqlalchemy.exc import DBAPIError

    from actors import users
    from core.config import config
    from core.errors import Refusal
    from db.app import create_app, first_line
    from db.audit import Caller
    from scripts.launcher.environment import home_environment, load_config

    given = load_config()
    if not given.database_url and not (given.home / "postgres").exists():
        raise click.ClickException(f"There is no database in {given.home}. Set NETLEDGER_HOME or DATABASE_URL.")
    password = click.prompt("Password", hide_input=True, confirmation_prompt=True) if ask else secrets.token_urlsafe(12)
    with home_environment(given) as variables:
        os.environ.update(variables)
        config.cache_clear()
        try:
            with create_app().app_context():
                revoked = users.reset_password(username, password, Caller(None, "(command line)", None))
        except Refusal as refusal:
            raise click.ClickException(refusal.message.text()) from None
        except DBAPIError as error:
            raise click.ClickException(f"The database could not be changed: {first_line(error)}") from None
    click.echo(
        f"The password of {username} is changed." if ask else f"Sign in as {username} with the password {password}"
    )
    if revoked:
        click.echo(f"Revoked API tokens: {', '.join(revoked)}")
