"""Runs a stack in a terminal or under a service manager: the address, how to sign in, then only trouble."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

import click

from core.config import Config
from scripts.launcher.environment import given_variables
from scripts.launcher.errors import LaunchError
from scripts.launcher.logs import logger
from scripts.launcher.stack import Stack


def run_in_foreground(work: Callable[[Config], None], config: Config) -> None:
    """Turn a request to stop into `KeyboardInterrupt` inside `work`, and take that as success."""
    # Under nohup, SIGHUP is ignored and must stay so.
    hangup = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    requests_to_stop = [signal.SIGINT, signal.SIGTERM, *hangup]

    def interrupt(*_: object) -> NoReturn:
        # A second signal ends this process at once, and the children's guards do the rest.
        for number in requests_to_stop:
            signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt

    for number in requests_to_stop:
        signal.signal(number, interrupt)
    try:
        work(config)
    except KeyboardInterrupt:
        return
    except OSError as error:
        raise LaunchError(str(error)) from error


def serve(config: Config) -> None:
    stack = Stack(config.home, config.port, given_variables(config), config.host)
    with ExitStack() as running:
        try:
            running.enter_context(announced(stack))
        finally:
            # Even if the start failed: the user exists now, and no later start knows the password.
            if stack.new_password:
                show_first_password(stack.new_password)
        if not stack.new_password:
            click.echo("Sign in with your account. The first one is admin.")
        threading.Event().wait()


def show_first_password(password: str) -> None:
    click.echo(f"Sign in as admin with the password {password}")
    click.echo("Keep it: it is not shown again.")


@contextmanager
def announced(stack: Stack) -> Iterator[None]:
    """Start the stack, print its address, and pass on its warnings until it begins to stop."""
    console = logging.StreamHandler()
    logger.addHandler(console)
    with stack:
        click.echo(f"Netledger is running at {stack.url} (Ctrl-C stops it)")
        click.echo(f"Its data and logs are in {stack.home}")
        try:
            yield
        finally:
            logger.removeHandler(console)
