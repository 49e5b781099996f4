import pytest

from lake import Lake
from server import Server
from tds_client import Client


@pytest.fixture(scope="module")
def server(tarn, tmp_path_factory):
    with Server(Lake(tarn, tmp_path_factory.mktemp("served"))) as running:
        yield running


@pytest.fixture
def client(server):
    """One that has logged in."""
    with Client(server.port) as connected:
        assert not connected.log_in().errors
        yield connected
