from pathlib import Path

import pytest

from lake import Lake
from server import Server


@pytest.fixture(scope="session")
def server(tarn, tmp_path_factory):
    """One server for all tests, which keep to tables of their own."""
    with Server(Lake(tarn, tmp_path_factory.mktemp("served"))) as running:
        yield running


@pytest.fixture(scope="session")
def installed():
    """Where scripts/setup puts the clients that neither Debian nor PyPI has."""
    return Path(__file__).parents[2] / "build/clients"
