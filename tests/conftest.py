import os
from pathlib import Path

import pytest

from lake import Lake


@pytest.fixture(scope="session")
def tarn():
    """The program under test."""
    path = Path(os.environ.get("TARN", "build/tarn")).absolute()
    if not path.is_file():
        pytest.fail(f"{path} is not built", pytrace=False)
    return path


@pytest.fixture
def lake(tarn, tmp_path):
    """An empty lake."""
    return Lake(tarn, tmp_path)
