import pytest

from tests.support.hosts import Hosts


@pytest.fixture
def hosts(api, fleet):
    return Hosts(api, fleet)
