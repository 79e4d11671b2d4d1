"""One real Netledger serves the whole run. Each test that asks for `api` or `database` finds it empty."""

import socket

import pytest
from hypothesis import settings

from core.config import config
from db.app import create_app
from scripts.fleet import Fleet, Lease, Record
from scripts.launcher.stack import Stack
from tests.support.api import PASSWORD, Api
from tests.support.database import Database
from tests.support.events import EventStream
from tests.support.hosts import Hosts

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ENVIRONMENT = {
    "NETLEDGER_ADMIN_PASSWORD": PASSWORD,
    "NETLEDGER_TIMEZONE": "Asia/Shanghai",
    "NETLEDGER_LANGUAGE": "en",
    "RUNTIME_DNS_DEEP_SYNC_INTERVAL": "0",
    "RUNTIME_DHCP_DEEP_SYNC_INTERVAL": "0",
}


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=16, help="How many faults the fault run injects")
    parser.addoption("--fault-seed", type=int, default=1, help="Decides the faults and the work")
    parser.addoption("--examples", type=int, default=10, help="Random requests to each route of the API")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("home"), env=ENVIRONMENT) as running:
        yield running


@pytest.fixture(scope="session")
def app(stack):
    """Points this process's own `db` and `actors` at the stack's servers."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in stack.variables.items():
            patch.setenv(name, value)
        config.cache_clear()
        return create_app()


@pytest.fixture(scope="session")
def admin_token(stack):
    with Api(stack.url) as api:
        return api.sign_in("admin", PASSWORD).token


@pytest.fixture
def database(stack, app, admin_token):
    """Also shows, if the test fails, what the processes logged during it."""
    stack.start()
    logged = {name: len(process.log.read()) for name, process in stack.processes.items()}
    with app.app_context():
        database = Database()
        database.empty(keeping_token=admin_token)
        yield database
    for name, process in stack.processes.items():
        if news := process.log.read()[logged[name] :]:
            print(f"--- {name}\n{news}")


@pytest.fixture
def api(stack, database, admin_token):
    """Signed in as admin."""
    with Api(stack.url, admin_token) as client:
        yield client


@pytest.fixture
def fleet():
    with Fleet() as running:
        yield running


@pytest.fixture
def dns(fleet):
    agent = fleet.add_dns("dc1")
    agent.put_zone("corp.test", [Record("web", "A", "10.0.0.7")])
    return agent


@pytest.fixture
def dhcp(fleet):
    agent = fleet.add_dhcp("dhcp1")
    agent.put_scope("10.0.0.0/24", name="Office", leases=[Lease("10.0.0.50", "02005e000001", "pc1")])
    return agent


@pytest.fixture
def events(api):
    with EventStream(api) as stream:
        yield stream


@pytest.fixture
def hosts(api, fleet):
    return Hosts(api, fleet)


@pytest.fixture
def closed_port():
    """Ours for the test, and refusing every connection."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
