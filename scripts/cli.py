"""The `netledger` command. Each module in `scripts/commands/` has a command of its own name."""

import click

from core.discovery import modules_of

COMMANDS = [getattr(module, module.__name__.rpartition(".")[2]) for module in modules_of("scripts.commands")]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="netledger")
def main() -> None:
    """A live ledger of a network's DNS, DHCP and hosts."""
