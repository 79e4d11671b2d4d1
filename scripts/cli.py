"""The `netledger` command."""

import click

from scripts.commands.bench import bench
from scripts.commands.up import up


@click.group(commands=[bench, up], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="netledger")
def main() -> None:
    """A live ledger of a network's DNS, DHCP and hosts."""
