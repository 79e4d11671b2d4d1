import secrets

import click


@click.command("reset-password")
@click.argument("username", default="admin")
@click.option("--ask", is_flag=True, help="Type the password, in place of having one made up.")
def reset_password(username: str, ask: bool) -> None:
    """Give a user (by default admin) a new password, and enable it.

    Ends the user's logins and revokes its API tokens. Works whether or not Netledger is running.
    """
    from actors import users
    from db.audit import COMMAND_LINE
    from scripts.launcher.maintenance import home_database

    password = click.prompt("Password", hide_input=True, confirmation_prompt=True) if ask else secrets.token_urlsafe(12)
    with home_database():
        revoked = users.reset_password(username, password, COMMAND_LINE)
    click.echo(
        f"The password of {username} is changed." if ask else f"Sign in as {username} with the password {password}"
    )
    if revoked:
        click.echo(f"Revoked API tokens: {', '.join(revoked)}")
