import os
import subprocess
from contextlib import closing

import pytest

from spark.standalone import SMALL, STAND_IN, Standalone, standing_driver

# A task that stalls is tried on the other worker too.
SETTINGS = {
    **SMALL,
    "spark.executor.cores": "1",
    "spark.executor.memoryOverhead": "1g",
    "spark.speculation": "true",
    "spark.speculation.quantile": "0.5",
    "spark.speculation.minTaskRuntime": "3s",
    "spark.speculation.efficiency.enabled": "false",
    "spark.locality.wait": "0",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
}


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "events").mkdir()
    settings = {**SETTINGS, "spark.eventLog.dir": str(folder / "events")}
    with closing(Standalone(folder, settings)) as started:
        started.wait()
        yield started


@pytest.fixture(scope="session")
def real(tarn, cluster):
    """The variables that send a command to a standing driver on the real cluster."""
    with standing_driver(tarn, cluster.folder / "socket", cluster.environment) as variables:
        yield variables


@pytest.fixture
def stand_in(tmp_path, tmp_path_factory):
    """Those that make it start a driver of its own, on the stand-in."""
    (tmp_path / "tmp").mkdir()
    cache = tmp_path_factory.getbasetemp() / "cache"
    return {**STAND_IN, "TMPDIR": str(tmp_path / "tmp"), "XDG_CACHE_HOME": str(cache)}


@pytest.fixture(params=["stand_in", pytest.param("real", marks=pytest.mark.spark)])
def either(request):
    return request.getfixturevalue(request.param)


class Graphs:
    """Runs graphs.c. Its vertices leave their marks in `folder`."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        folder.mkdir()

    def start(self, variables, *waves):
        return subprocess.Popen(
            [self.program, self.folder, *waves],
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, variables, *waves, status=0):
        """Gives the lines of its result or, if it is to fail, its message."""
        process = self.start(variables, *waves)
        printed, messages = process.communicate(timeout=300)
        assert process.returncode == status, messages
        return messages if status else printed.splitlines()

    def stalled(self):
        return [int(path.name.split("-")[1]) for path in self.folder.glob("pid-*")]


@pytest.fixture
def graphs(tarn, tmp_path):
    return Graphs(tarn.with_name("graphs"), tmp_path / "marks")
