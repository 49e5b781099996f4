"""Starting and ending the driver."""

import os
import re
import signal
import stat
from pathlib import Path

import pytest

from spark.standalone import descendants, is_running, standing_driver, wait_until

ROOT = Path(__file__).parents[2]


def left_behind(variables):
    return list(Path(variables["TMPDIR"]).iterdir())


def test_a_run_leaves_no_files(graphs, stand_in):
    graphs.run(stand_in, "tell")
    assert not left_behind(stand_in)


@pytest.mark.parametrize(
    ("variables", "status", "message"),
    [
        ({"SPARK_HOME": "/absent"}, 2, "cannot run /absent/bin/spark-submit.*SPARK_HOME"),
        ({"SPARK_HOME": "", "PATH": "/absent"}, 2, "cannot run spark-submit"),
        ({"TARN_SPARK_ARGS": "--deploy-mode cluster"}, 2, "cluster mode"),
        ({"TARN_SPARK_ARGS": "--name $(date)"}, 2, "cannot split TARN_SPARK_ARGS"),
        ({"TARN_SPARK_ARGS": "--slots 'a b'"}, 1, "did not start.*'a b'.*log is .*\\.log"),
        ({"TARN_SPARK_SOCKET": "/absent/socket"}, 2, "no Spark driver of yours listens"),
    ],
)
def test_a_wrong_set_up_is_named(graphs, stand_in, variables, status, message):
    assert re.search(message, graphs.run({**stand_in, **variables}, "tell", status=status))


def test_the_driver_and_its_vertices_end_when_tarn_is_killed(graphs, stand_in):
    command = graphs.start(stand_in, "stall")
    wait_until(graphs.stalled, "a vertex runs")
    started = descendants(command.pid)
    assert set(started) > set(graphs.stalled()[:1])
    command.send_signal(signal.SIGKILL)
    command.communicate()
    wait_until(lambda: not any(map(is_running, started)), "all have ended")
    assert [path.suffix for path in left_behind(stand_in)] == [".log"]


def test_a_standing_driver_is_private_and_has_its_socket_to_itself(lake, graphs, stand_in):
    path = lake.folder / "socket"
    with standing_driver(lake.tarn, path, stand_in) as standing:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert "is in use" in lake.run("spark", path, status=2).stderr
        commands = [graphs.start({**standing, "SPARK_HOME": "/absent"}, "tell") for _ in range(3)]
        assert {each.communicate()[0] for each in commands} == {"0.0 0 a\n0.0 1 b\n0.0 2 c\n"}
    assert not path.exists()


def test_old_programs_are_kept_while_a_driver_has_shipped_them(lake, graphs, stand_in):
    cache = lake.folder / "cache"
    variables = {**stand_in, "XDG_CACHE_HOME": str(cache)}
    with standing_driver(lake.tarn, lake.folder / "socket", variables) as standing:
        graphs.run(standing, "tell")
        shipped = set(cache.glob("tarn/spark/*"))
        (unused := cache / "tarn/spark/tarn-0").touch()
        for path in (*shipped, unused):
            os.utime(path, (0, 0))
        lake.environment |= variables
        lake.run("sql", "SELECT 1 AS n INTO t; SELECT n FROM t", "--on", "spark")
        assert shipped < set(cache.glob("tarn/spark/*")) and not unused.exists()


def test_every_library_that_a_vertex_may_open_is_shipped(lake):
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    opened = set(re.findall(r'library_load\("([^"]+)"', sources))
    only_in_tarn = {"libedit.so.2", "libssl.so.3", "libpq.so.5", "libodbc.so.2"}
    shipped = {line.split()[1] for line in lake.run("vertex", "--libraries").stdout.splitlines()}
    assert shipped >= {"tarn", "libduckdb.so", "libstdc++.so.6"} | opened - only_in_tarn
    assert "libc.so.6" not in shipped


def test_a_vertex_is_not_for_users_to_call(lake):
    assert "holds no task" in lake.run("vertex", status=2).stderr
