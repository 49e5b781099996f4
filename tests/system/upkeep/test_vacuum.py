"""What a vacuum removes, and what it must leave."""

import csv
import json
import os
import shutil
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

NOW = ("--retain-hours", "0")


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and "jobs" not in path.parts}


def data_files(lake, table="T"):
    return set(lake.table(table).glob("*.parquet"))


def in_days(days):
    return "--now", f"{datetime.now(UTC) + timedelta(days):%Y-%m-%dT%H:%M:%S}"


@contextmanager
def paused(lake, before, after):
    """Runs a script, and holds it between its two parts while the block runs."""
    script = f"""{before};
        DECLARE @i int = 0; WHILE @i < 100 BEGIN PRINT REPLICATE('.', 4000); SET @i += 1; END;
        {after}"""
    with subprocess.Popen(
        [lake.tarn, "sql", script],
        env=lake.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as job:
        assert job.stderr.readline().startswith("...")  # It soon stops, as the pipe is full.
        printed = []
        yield printed
        out, messages = job.communicate()
        assert job.returncode == 0, messages[-500:]
        printed += out.split()


@pytest.fixture
def changed(lake):
    """T has three versions with rows, each in a file of its own."""
    lake.run("sql", "CREATE TABLE T (n int); INSERT T VALUES (1)" + "; UPDATE T SET n += 1" * 2)
    return lake


def test_a_week_is_kept(changed):
    changed.run("sql", "CREATE TABLE D (n int); INSERT D VALUES (1); DROP TABLE D")
    before = files(changed.path)
    changed.run("vacuum", *in_days(6))
    assert files(changed.path) == before
    changed.run("vacuum", *in_days(8))
    assert len(data_files(changed)) == 1 and not changed.table("D").exists()
    assert not files(changed.file("_tarn/dropped"))


def test_the_version_at_the_start_of_the_period_is_kept(changed):
    old = time.time() - 10 * 86400
    for number in 1, 2, 3:
        os.utime(changed.file(f"_tarn/log/{number:020}.json"), (old, old))
    changed.run("vacuum")
    assert changed.rows("SELECT n FROM T FOR VERSION AS OF 2") == [(2,)]
    assert "vacuumed" in changed.run("sql", "SELECT n FROM T VERSION AS OF 1", status=1).stderr


def test_a_dry_run_lists_what_goes_and_the_lake_goes_on(lake):
    lake.run("sql", "CREATE TABLE T (n int); INSERT T VALUES (0)" + "; UPDATE T SET n += 1" * 22)
    lake.run("sql", "CREATE VIEW V AS SELECT 1 AS n\nGO\nDROP VIEW V")
    before = files(lake.path)
    listed = list(csv.DictReader(lake.run("vacuum", *NOW, "--dry-run").stdout.splitlines()))
    assert files(lake.path) == before
    assert {row["kind"] for row in listed} == {"old data", "log entry", "lake record", "dropped"}
    lake.run("vacuum", *NOW)
    assert before - files(lake.path) == {lake.file(row["path"]) for row in listed}
    assert len(list(lake.file("_tarn/log").glob("*.json"))) == 3
    assert min(lake.table("T").glob("_delta_log/0*")) == max(lake.table("T").glob("*/*.parquet"))
    for expected in 23, 24:
        lake.run("sql", "; ".join(["UPDATE T SET n += 1", *["UPDATE T SET n = -n"] * 4]))
        lake.run("vacuum", *NOW)
        assert DeltaTable(lake.table("T")).to_pyarrow_dataset().to_table()["n"].to_pylist() == [
            expected
        ]
    lake.run("verify")


def test_orphans_go_and_users_files_stay(changed):
    name = f"part-{uuid.uuid4()}.snappy.parquet"
    foreign = f"part-00000-{uuid.uuid4()}-c000.snappy.parquet"
    orphans = [f"catalog/master/dbo/T/{name}", f"catalog/master/dbo/Killed/{name}"]
    orphans += [f"_tarn/staging/{uuid.uuid4()}/1-out.csv"]
    orphans += [f"catalog/master/dbo/T/_delta_log/.tarn-{uuid.uuid4()}"]
    own = [name, f"Sales/{name}", "catalog/master/dbo/T/notes.txt", "catalog/master/readme"]
    own += ["catalog/master/dbo/T/export.parquet", f"catalog/master/dbo/T/backup/{name}"]
    own += [f"catalog/master/dbo/Mine/{foreign}", "_tarn/dropped/notes.txt"]
    for path in [*orphans, *own, f"catalog/master/dbo/T/{foreign}"]:
        changed.write(path, "x")
    changed.table("T/day=1").symlink_to(changed.file("Sales"))
    changed.table("Linked").symlink_to(changed.file("Sales"))
    changed.run("vacuum", *NOW)
    assert not any(changed.file(path).exists() for path in orphans)
    assert changed.table(f"T/{foreign}").exists()  # Its writer may still be running.
    changed.run("vacuum", *NOW, *in_days(2))
    assert not changed.table(f"T/{foreign}").exists()
    assert all(changed.file(path).exists() for path in own)


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda log: max(log.iterdir()).write_text("{"),
        lambda log: max(log.iterdir()).unlink(),
    ],
    ids=["lost", "broken", "cut"],
)
def test_a_table_without_a_sound_log_is_left_alone(changed, damage):
    changed.run("sql", "CREATE TABLE U (n int); INSERT U VALUES (1); UPDATE U SET n = 2")
    damage(changed.table("T/_delta_log"))
    assert "/dbo/T" in changed.run("vacuum", *NOW, status=1).stderr
    changed.run("vacuum", *NOW, status=1)
    assert (len(data_files(changed)), len(data_files(changed, "U"))) == (3, 1)


def test_one_table_is_vacuumed_alone(changed):
    changed.run("sql", "CREATE TABLE U (n int); INSERT U VALUES (1); UPDATE U SET n = 2")
    changed.run("vacuum", "[dbo].u", *NOW)
    assert (len(data_files(changed)), len(data_files(changed, "U"))) == (3, 1)


def test_a_tables_own_retention_counts_unless_one_is_given(lake):
    longer = {"delta.deletedFileRetentionDuration": "interval 4 weeks"}
    write_deltalake(lake.table("T"), pa.table({"n": [1]}), configuration=longer)
    write_deltalake(lake.table("T"), pa.table({"n": [2]}), mode="overwrite")
    lake.run("vacuum", *in_days(27))
    assert len(data_files(lake)) == 2
    lake.run("vacuum", *NOW)
    assert len(data_files(lake)) == 1


def test_an_open_transaction_keeps_its_snapshot(changed):
    changed.run("sql", "CREATE TABLE D (n int); INSERT D VALUES (7)")
    changed.run("sql", "CREATE VIEW V AS SELECT 8 AS n")
    reads = "SELECT n FROM T; SELECT n FROM D; SELECT n FROM V; COMMIT"
    with paused(changed, "BEGIN TRAN; SELECT COUNT(*) AS n FROM sys.tables", reads) as printed:
        changed.run("sql", "DROP TABLE D; DROP VIEW V" + "; UPDATE T SET n += 1" * 12)
        assert "open transaction" in changed.run("vacuum", *NOW).stderr
        assert len(data_files(changed)) == 13
    assert printed[3::2] == ["3", "7", "8"]
    changed.run("vacuum", *NOW)
    assert len(data_files(changed)) == 1


@pytest.mark.parametrize("is_new_lake", [False, True])
def test_uncommitted_files_stay(lake, is_new_lake):
    if is_new_lake:
        lake.path.rmdir()
    else:
        lake.run("sql", "CREATE TABLE Other (n int)")
    with paused(lake, "BEGIN TRAN; CREATE TABLE T (n int); INSERT T VALUES (1)", "COMMIT"):
        lake.run("vacuum", *NOW)
    assert lake.rows("SELECT n FROM T") == [(1,)]


def test_a_reader_of_an_old_version_keeps_it(changed):
    read = "SELECT n FROM T FOR VERSION AS OF 1"
    with paused(changed, f"BEGIN TRAN; {read}", f"{read}; COMMIT") as printed:
        assert "nothing was removed" in changed.run("vacuum", *NOW).stderr
    assert printed == ["n", "1"] * 2


def test_vacuum_and_optimize_beside_a_reader_and_writers(lake):
    lake.run(
        "sql",
        """CREATE TABLE T (n int); INSERT T VALUES (1), (-1); CREATE TABLE Appended (n int)
        WITH (DISTRIBUTION = HASH(n))""",
    )
    done = threading.Event()

    def repeat(*arguments):
        while not done.is_set():
            lake.run(*arguments)

    def loop(body):
        lake.run("sql", f"DECLARE @i int = 0; WHILE @i < 25 BEGIN {body}; SET @i += 1; END")

    with ThreadPoolExecutor(5) as pool:
        upkeep = [pool.submit(repeat, "vacuum", *NOW), pool.submit(repeat, "optimize", "Appended")]
        bodies = ["UPDATE T SET n += SIGN(n)", "INSERT Appended VALUES (@i)"]
        bodies += ["IF (SELECT SUM(n) FROM T) <> 0 THROW 50000, 'torn', 1"]
        try:
            list(pool.map(loop, bodies))
        finally:
            done.set()
    assert [job.result() for job in upkeep] == [None, None]
    assert lake.rows("SELECT MAX(n), (SELECT SUM(n) FROM Appended) FROM T") == [(26, 300)]
    lake.run("verify")


def test_a_file_that_another_table_names_stays(changed):
    source = DeltaTable(changed.table("T"), version=1)
    log = (changed.table("T") / f"_delta_log/{0:020}.json").read_text()
    add = {"path": source.file_uris()[0], "partitionValues": {}, "dataChange": True}
    add |= {"size": Path(add["path"]).stat().st_size, "modificationTime": 0}
    changed.write(
        f"catalog/master/dbo/Clone/_delta_log/{0:020}.json", log + json.dumps({"add": add})
    )
    changed.run("vacuum", "T", *NOW)
    assert len(data_files(changed)) == 2
    assert changed.rows("SELECT n FROM Clone") == [(1,)]
