"""Whole jobs on a real cluster: with failures of its machines, and on an object store."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from spark.standalone import descendants, kill_tree, wait_until
from stores.servers import Minio

ROOT = Path(__file__).parents[2]
ROWS = 200_000
SALES = "".join(f"{n},{n % 1000},{n % 97}\n" for n in range(ROWS))
TOTALS = [(shop, sum(n % 97 for n in range(shop, ROWS, 1000))) for shop in range(1000)]
EXTRACT = '@rows = EXTRACT id int, shop int, amount int FROM "/sales.csv" USING Extractors.Csv();\n'
COPY = f"""{EXTRACT}DROP TABLE IF EXISTS Sales;
CREATE TABLE Sales (INDEX i CLUSTERED (id) DISTRIBUTED BY ROUND ROBIN) AS SELECT * FROM @rows;"""
SUM_UP = f"""{EXTRACT}@ids = SELECT DISTINCT id, shop, amount FROM @rows;
CREATE TABLE Totals (INDEX i CLUSTERED (shop) DISTRIBUTED BY HASH (shop) INTO 4)
    AS SELECT shop, SUM(amount) AS total FROM @ids GROUP BY shop;"""
SPREAD = {"TARN_VERTEX_BYTES": "1", "TARN_BROADCAST_BYTES": "0"}
SAMPLE = "merge/three-joins", "loads/remove-then-equal-version", "plan/exchanges"

in_full = pytest.mark.skipif(not os.environ.get("SPARK_IN_FULL"), reason="make spark-cases")


@pytest.fixture
def sales(lake):
    lake.write("/sales.csv", SALES)
    lake.environment |= SPREAD
    return lake


@pytest.fixture(scope="module")
def minio():
    with Minio() as server:
        yield server


@pytest.fixture
def bucket(minio, lake):
    made = minio.bucket()
    made.put("lake/sales.csv", SALES)
    own = {"TARN_LAKE": f"{made.url}/lake", "HOME": str(lake.folder), **SPREAD}
    lake.environment = made.environment(lake.environment) | own
    return made


def start(lake, text):
    command = [lake.tarn, "run", lake.script(text), "--on", "spark"]
    return subprocess.Popen(command, env=lake.environment)


def totals(lake):
    return lake.rows("SELECT shop, total FROM Totals ORDER BY shop")


def logs(cluster):
    """The driver's, the daemons', the executors', and Spark's events."""
    patterns = "*.log", "worker-*/app-*/*/std*", "events/**/events*"
    return "".join(path.read_text() for each in patterns for path in cluster.folder.glob(each))


def signal_a_writer(worker, number):
    """Spares the vertex that looks into the file: Spark never speculates on a stage's only task."""
    for process in descendants(worker.pid):
        with suppress(OSError):
            is_vertex = Path(f"/proc/{process}/cmdline").read_bytes().endswith(b"/tarn\0vertex\0")
            if is_vertex and b"dbo/Sales" in Path(f"/proc/{process}/fd/0").read_bytes():
                os.kill(process, number)
                return True
    return False


@pytest.mark.spark
def test_a_command_starts_its_own_driver_with_the_users_settings(sales, cluster):
    sales.environment |= cluster.environment
    sales.environment["TARN_SPARK_ARGS"] = "--master 'local[2]'"
    done = sales.run("run", sales.script(SUM_UP), "--on", "spark")
    assert (done.stdout, done.stderr) == ("", "")
    assert totals(sales) == TOTALS
    assert list(cluster.folder.glob("events/*local-*"))


def test_an_error_on_a_vertex_is_what_it_is_on_one_machine(sales, either):
    sales.environment |= either
    script = f"{EXTRACT}@r = SELECT 1 / (id - 150000) AS n FROM @rows;\n"
    script += 'OUTPUT @r TO "/out.csv" USING Outputters.Csv();'
    message = sales.usql_error(script, "--on", "spark")
    assert "script.usql:2:" in message
    assert message == sales.usql_error(script)
    assert not sales.file("/out.csv").exists()


@pytest.mark.spark
@pytest.mark.parametrize(
    ("number", "evidence"),
    [(signal.SIGKILL, "ended with signal 9"), (signal.SIGSTOP, '"Speculative":true')],
    ids=["retried", "speculative"],
)
def test_a_writer_that_runs_again_adds_nothing_twice(sales, cluster, real, number, evidence):
    sales.environment |= real
    before = logs(cluster).count(evidence)
    for _ in range(10):  # A vertex may end before it is caught.
        job = start(sales, COPY)
        while job.poll() is None and not signal_a_writer(cluster.workers[-1], number):
            pass
        assert job.wait() == 0
        assert sales.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM Sales") == [(ROWS, ROWS)]
        if logs(cluster).count(evidence) > before:
            return
    pytest.fail("no task ran again")


@pytest.mark.spark
def test_a_lake_in_s3_with_keys_that_only_tarn_has(lake, bucket, cluster, real):
    lake.environment |= real
    lake.usql(SUM_UP, "--on", "spark")
    assert lake.rows("SELECT shop, total FROM Totals ORDER BY shop", "--on", "spark") == TOTALS
    assert bucket.server.secret not in logs(cluster)


def test_keys_are_not_sent_over_an_open_network(lake, bucket, stand_in):
    lake.environment |= {**stand_in, "TARN_SPARK_ARGS": "--insecure"}
    assert "credentials were not sent" in lake.usql_error(SUM_UP, "--on", "spark", status=2)


@pytest.mark.spark
def test_a_sample_of_the_cases(tarn, real):
    cases = [ROOT / "tests/cases" / f"{name}.case" for name in SAMPLE]
    command = [sys.executable, ROOT / "tests/run_cases.py", "--tarn", tarn, "--with", "--on spark"]
    subprocess.run([*command, *cases], env={**os.environ, **real, **SPREAD}, check=True)


def lose_a_worker(cluster, worker):
    kill_tree(worker)
    cluster.add_worker()


@pytest.mark.spark
def test_a_worker_that_dies_in_mid_job_changes_nothing(sales, cluster, real):
    """It takes a part of the first shuffle with it."""
    sales.environment |= real
    shuffles = lambda: set((cluster.folder / "worker-0/local").glob("*/*/*/*/shuffle_*.index"))  # noqa: E731
    old, job = shuffles(), start(sales, SUM_UP)
    wait_until(lambda: shuffles() - old, "the worker has written a shuffle")
    lose_a_worker(cluster, cluster.workers[0])
    assert job.poll() is None
    assert job.wait() == 0
    assert totals(sales) == TOTALS
    assert "Lost executor" in logs(cluster)


@in_full
@pytest.mark.spark
def test_a_lost_worker_does_not_mix_attempts_that_differ(graphs, cluster, real):
    wait_until(lambda: len(list(cluster.folder.glob("worker-*/app-*"))) > 2, "all workers serve")
    command = graphs.start(real, "deal", "stall forward<0.0")
    wait_until(lambda: len(graphs.stalled()) == 2, "both workers have begun the second wave")
    lose_a_worker(cluster, cluster.workers[1])
    (graphs.folder / "go").touch()
    dealt = [line.split()[-1] for line in command.communicate()[0].splitlines()]
    assert len(dealt) == len(set(dealt)) == 180
    assert "its graph runs again" in logs(cluster)
