"""A stack beside a simulated fleet that keeps changing."""

import time
from contextlib import suppress
from http import HTTPStatus

import click
import requests

from core.config import Config
from scripts.client import ApiError, Client, registration
from scripts.fleet import Fleet
from scripts.fleet.demo import build_demo, step_demo
from scripts.fleet.demo_faults import add_faults
from scripts.fleet.demo_hosts import build_regions, expected_hosts, report_hosts
from scripts.launcher.demo_past import write_past
from scripts.launcher.errors import LaunchError
from scripts.launcher.foreground import announced
from scripts.launcher.home import kept_secret
from scripts.launcher.logs import logger
from scripts.launcher.stack import Stack

STEP_SECONDS = 2
STEPS_PER_REFRESH = 5


def serve_demo(config: Config) -> None:
    home = config.home / "demo"
    password = kept_secret(home / "admin-password", size=9)
    stack = Stack(home, config.port, {"NETLEDGER_ADMIN_PASSWORD": password}, config.host)
    with Fleet() as fleet, announced(stack), Client(stack.url) as client:
        build_demo(fleet)
        add_faults(fleet)
        build_regions(fleet)
        try:
            is_new = not client.sign_in("admin", password).get("/api/servers")["total"]
            _register(client, fleet)
            _register_regions(client, fleet)
        except ApiError as error:
            raise LaunchError(f"The demo could not be set up ({error}). Delete {home} to start afresh.") from None
        if is_new:
            write_past(fleet, stack.variables)
        click.echo(f"Sign in as admin with the password {password}")
        while not (status := _refresh(client, password)):
            time.sleep(1)
        click.echo(f"The first refresh of {len(fleet.agents)} simulated servers has {status}. They keep changing.")
        while True:
            report_hosts(fleet)
            for _ in range(STEPS_PER_REFRESH):
                time.sleep(STEP_SECONDS)
                step_demo(fleet)
            _refresh(client, password)


def _register(client: Client, fleet: Fleet) -> None:
    """The fleet has a new port at each start, so servers that an earlier start registered are updated."""
    known = {server["name"]: server["id"] for server in client.get("/api/servers")["items"]}
    for name, agent in fleet.agents.items():
        server = registration(agent)
        if name in known:
            client.put(f"/api/servers/{known[name]}", server)
        else:
            client.post("/api/servers", server)


def _register_regions(client: Client, fleet: Fleet) -> None:
    """After a first sync and collection, the schedule keeps the hosts fresh."""
    known = {region["name"]: region["id"] for region in client.get("/api/regions")["items"]}
    for name, source in fleet.regions.items():
        region = {"name": name, "sourceUrl": source.url, "selector": 'instance_id="cmdb_7"'}
        if name in known:
            client.put(f"/api/regions/{known[name]}", region)
        else:
            added = client.post("/api/regions", region)
            client.put(f"/api/regions/{added['id']}/hosts", {"hosts": expected_hosts(name)})
    if not known:
        client.put("/api/hosts/config", {"collect_interval_minutes": 2})
    for run_type in ("sync", "collect"):
        # A 409 means that the schedule, or the last start, has a run going.
        with suppress(ApiError):
            client.run_hosts(run_type)


def _refresh(client: Client, password: str) -> str | None:
    """The refresh's final status, or None if it could not run this time."""
    # The stack reports its own trouble, and a 409 only means that someone else is refreshing.
    with suppress(ApiError, requests.RequestException, TimeoutError):
        if client.token and client.send("GET", "/api/servers").status_code == HTTPStatus.UNAUTHORIZED:
            _sign_in_again(client, password)
        if client.token:
            return str(client.refresh()["status"])
    return None


def _sign_in_again(client: Client, password: str) -> None:
    try:
        client.sign_in("admin", password)
    except ApiError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:
            # Trying on would get the account throttled.
            client.token = None
            logger.warning("The password of admin has changed, so the demo starts no more refreshes.")
