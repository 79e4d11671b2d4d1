import pytest

from scripts.bench.bind import Bind
from tests.support.dns_relay import DnsRelay
from tests.support.kea import Kea
from tests.support.programs import installed


@pytest.fixture
def bind(tmp_path):
    """Not started: a test puts its zones in first."""
    server = Bind(installed("named"), tmp_path)
    yield server
    server.kill()


@pytest.fixture
def relay(bind):
    with DnsRelay(bind.port) as running:
        yield running


@pytest.fixture(scope="session")
def kea():
    """Each test begins with `configure`."""
    with Kea() as running:
        yield running
