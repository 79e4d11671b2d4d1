"""What the commands that talk to a running Netledger share: finding it, signing in, and their exit codes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from core.addresses import local_url

if TYPE_CHECKING:
    from scripts.client import Client

BAD_INPUT = 2
NO_ACCESS = 3


class Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code  # type: ignore[misc]


def remote_options(command: Callable[..., Any]) -> Callable[..., Any]:
    url = click.option("--url", help="Where Netledger is. NETLEDGER_URL, or this machine's, by default.")
    user = click.option(
        "--user", help="Sign in with a password, asked for or in NETLEDGER_PASSWORD, not NETLEDGER_TOKEN."
    )
    return url(user(command))


@contextmanager
def connected(url: str | None, user: str | None) -> Iterator["Client"]:
    import requests

    from scripts.client import ApiError, Client
    from scripts.launcher.environment import load_config

    config = load_config()
    url = (url or os.environ.get("NETLEDGER_URL", "")).strip()
    token = None if user else os.environ.get("NETLEDGER_TOKEN", "").strip()
    password = os.environ.get("NETLEDGER_PASSWORD")
    if not (token or user):
        # This machine's admin password is not sent to any other.
        if url or not config.admin_password:
            raise Failure("Set NETLEDGER_TOKEN to an API token, or give --user.", NO_ACCESS)
        user, password = "admin", config.admin_password
    url = url or local_url(config.host, config.port)
    with Client(url if "://" in url else f"http://{url}", token) as client:
        try:
            if user:
                client.sign_in(user, password or click.prompt("Password", hide_input=True, err=True))
            yield client
        except ApiError as error:
            raise Failure(
                error.body.get("message", str(error)), BAD_INPUT if error.status == 400 else NO_ACCESS
            ) from None
        except (requests.RequestException, UnicodeError) as error:
            raise Failure(f"No answer from Netledger at {client.url}: {type(error).__name__}", NO_ACCESS) from None
        finally:
            if user and client.token:
                with suppress(requests.RequestException):
                    client.send("POST", "/api/auth/logout")
