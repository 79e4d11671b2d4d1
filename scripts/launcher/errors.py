import click


class LaunchError(click.ClickException):
    """Netledger could not start. The text names the cause and holds no secret; a command prints it and exits with 1."""
