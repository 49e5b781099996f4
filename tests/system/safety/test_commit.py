"""Jobs are all or nothing among other processes, signals, full disks and other engines."""

import json
import random
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

LOAD = """
@r = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
INSERT INTO A SELECT * FROM @r;
INSERT INTO B SELECT * FROM @r;
OUTPUT @r TO "/out/copy.csv" USING Outputters.Csv();
"""
LOAD_ROWS = 300_000
COUNTS = "SELECT COUNT(*) FROM A UNION ALL SELECT COUNT(*) FROM B"


def create(name):
    return f"CREATE TABLE {name} (n int, INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n));"


def start(lake, text, **options):
    with tempfile.NamedTemporaryFile("w", dir=lake.folder, suffix=".usql", delete=False) as script:
        script.write(text)
    command = [lake.tarn, "run", script.name]
    return subprocess.Popen(
        command, env=lake.environment, stderr=subprocess.PIPE, text=True, **options
    )


def finish(process):
    messages = process.communicate(timeout=120)[1]
    return process.returncode, messages


def files(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def numbers(values):
    return pa.table({"n": pa.array(values, pa.int32())})


def values_in_delta_rs(table):
    return sorted(DeltaTable(table).to_pyarrow_dataset().to_table()["n"].to_pylist())


def wait_for_staging(lake, process):
    while process.poll() is None and not list(lake.path.glob("_tarn/staging/*")):
        time.sleep(0.001)


@pytest.fixture
def loadable(lake):
    values = random.Random(1).sample(range(10**9), LOAD_ROWS)
    lake.write("/in.csv", "".join(f"{n}\n" for n in values))
    lake.write("/out/copy.csv", "old\n")
    lake.usql(create("A") + create("B"))
    return lake


def test_a_killed_job_happens_wholly_or_not_at_all(loadable):
    lake, loaded = loadable, 0
    for delay_ms in (0, 5, 10, 20, 30, 45, 60, 80, 120, 200):
        lake.write("/out/copy.csv", "old\n")
        job = start(lake, LOAD)
        wait_for_staging(lake, job)
        time.sleep(delay_ms / 1000)
        job.kill()
        finish(job)
        counts = lake.rows(COUNTS)
        if lake.file("/out/copy.csv").read_text() != "old\n":
            loaded += LOAD_ROWS
        assert counts == [(loaded,), (loaded,)]
    lake.usql(LOAD)
    assert not list(lake.path.glob("_tarn/staging/*"))


def test_ctrl_c_leaves_nothing_behind(loadable):
    lake = loadable
    before = files(lake.path)
    endless = """
    @pairs = SELECT COUNT(*) AS c FROM @r AS x CROSS JOIN @r AS y WHERE (x.n ^ y.n) == 7;
    OUTPUT @pairs TO "/out/pairs.csv" USING Outputters.Csv();
    """
    job = start(lake, LOAD + endless)
    wait_for_staging(lake, job)
    time.sleep(0.3)
    job.send_signal(signal.SIGINT)
    assert finish(job)[0] != 0
    assert files(lake.path) == before
    assert lake.file("/out/copy.csv").read_text() == "old\n"


def test_a_write_that_finds_no_room_leaves_nothing_behind(loadable):
    lake = loadable
    before = files(lake.path)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    status, messages = finish(start(lake, LOAD, preexec_fn=limit_file_size))
    assert (status, "cannot write" in messages) == (1, True), messages
    assert files(lake.path) == before
    assert lake.file("/out/copy.csv").read_text() == "old\n"


def test_outputs_reach_a_mount_on_another_file_system(lake):
    if not Path("/dev/shm").is_dir():
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        script = """
        @r = EXTRACT n int FROM "/in.csv" USING Extractors.Csv();
        OUTPUT @r TO "/far/day/a.csv" USING Outputters.Csv();
        """
        lake.write("/in.csv", "one\n")
        lake.usql_error(script, "--mount", f"/far={far}")
        assert not list(Path(far).iterdir())
        lake.write("/in.csv", "1\n")
        lake.usql(script, "--mount", f"/far={far}")
        assert files(Path(far)) == [Path("day/a.csv")]
        assert Path(far, "day/a.csv").read_text() == "1\n"


def test_a_mount_parts_two_accounts(lake):
    lake.write("/a.csv", "1\n")
    script = """
    @r = EXTRACT n int FROM "adl://live.azuredatalakestore.net/a.csv" USING Extractors.Csv();
    @more = SELECT n + 1 AS n FROM @r;
    OUTPUT @more TO "adl://copy.azuredatalakestore.net/a.csv" USING Outputters.Csv();
    """
    lake.usql(script, "--mount", f"adl://copy.azuredatalakestore.net={lake.folder}/copy")
    assert lake.file("/a.csv").read_text() == "1\n"
    assert (lake.folder / "copy/a.csv").read_text() == "2\n"


def test_a_query_creates_no_lake(lake):
    lake.path.rmdir()
    assert lake.rows("SELECT COUNT(*) FROM (VALUES (1), (2)) AS V(n)") == [(2,)]
    assert not lake.path.exists()


def test_delta_rs_and_tarn_append_at_once(lake):
    # The first insert settles the layout, and delta-rs gives up at a change of metadata.
    lake.usql(create("A") + "INSERT INTO A VALUES (0);")
    jobs = [start(lake, f"INSERT INTO A VALUES ({n});") for n in range(1, 8)]
    for n in range(8, 16):
        write_deltalake(lake.table("A"), numbers([n]), mode="append")
    assert [finish(job)[0] for job in jobs] == [0] * 7
    assert values_in_delta_rs(lake.table("A")) == list(range(16))
    assert lake.rows("SELECT n FROM A ORDER BY n") == [(n,) for n in range(16)]


def test_checkpoints_carry_files_tags_and_layout(lake):
    lake.usql(create("A"))
    for n in range(21):
        lake.usql(("TRUNCATE TABLE A;" if n == 15 else "") + f"INSERT INTO A VALUES ({n});")
    log = lake.table("A") / "_delta_log"
    assert json.loads((log / "_last_checkpoint").read_text())["version"] == 20
    for commit in sorted(log.glob("*.json"))[:20]:
        commit.unlink()
    assert values_in_delta_rs(lake.table("A")) == list(range(15, 21))
    totals = lake.usql('OUTPUT (SELECT * FROM A WHERE n == 17) TO "/a.csv" USING Outputters.Csv();')
    assert (totals["files_read"], totals["buckets_read"]) == (1, 1)


def test_tables_outlive_the_lakes_own_log(lake):
    lake.usql("CREATE DATABASE d;" + create("d.dbo.A") + "INSERT INTO d.dbo.A VALUES (1);")
    shutil.rmtree(lake.file("/_tarn"))
    lake.usql("INSERT INTO d.dbo.A VALUES (2);")
    assert lake.rows("SELECT n FROM d.dbo.A ORDER BY n") == [(1,), (2,)]


def test_a_gap_in_a_log_is_an_error_but_the_table_can_be_dropped(lake):
    lake.usql(create("A"))
    for n in range(2):
        lake.usql(f"INSERT INTO A VALUES ({n});")
    (lake.table("A") / "_delta_log" / f"{1:020}.json").unlink()
    assert "version 1 is missing" in lake.usql_error("INSERT INTO A VALUES (2);")
    lake.usql("DROP TABLE A;")
    lake.usql(create("A"))
    assert lake.rows("SELECT n FROM A") == []


def test_what_a_table_forbids_or_tarn_lacks_is_refused_by_name(lake):
    write_deltalake(lake.table("A"), numbers([1]), configuration={"delta.appendOnly": "true"})
    lake.usql("INSERT INTO A VALUES (2);")
    assert "appendOnly" in lake.usql_error("TRUNCATE TABLE A;")
    DeltaTable(lake.table("A")).alter.add_constraint({"positive": "n > 0"})
    assert "checkConstraints" in lake.usql_error("INSERT INTO A VALUES (3);", status=3)
    assert lake.rows("SELECT n FROM A ORDER BY n") == [(1,), (2,)]

    vectors = {"delta.enableDeletionVectors": "true"}
    write_deltalake(lake.table("B"), numbers([1]), configuration=vectors)
    assert lake.rows("SELECT n FROM B") == [(1,)]
    lake.usql("DROP TABLE A; DROP TABLE B;")
    assert not list(lake.path.glob("catalog/master/dbo/*/_delta_log"))


def test_a_dropped_table_is_restored_by_moving_its_log_back(lake):
    lake.usql(create("A") + create("B") + "INSERT INTO A VALUES (1);")
    lake.usql("DROP TABLE A; DROP TABLE B;")
    [log] = lake.path.glob("_tarn/dropped/master.dbo.A-*")
    log.rename(lake.table("A") / "_delta_log")
    assert lake.rows("SELECT n FROM A") == [(1,)]


def test_two_jobs_do_not_both_fill_a_partition_that_they_found_missing(lake):
    lake.usql("""
    CREATE TABLE P (n int, day int,
                    INDEX i CLUSTERED (n) PARTITIONED BY (day) DISTRIBUTED BY HASH (n));
    ALTER TABLE P ADD PARTITION (1);
    """)
    load_once = """
    @seen = SELECT COUNT(*) AS c FROM P WHERE day == 2;
    ALTER TABLE P ADD IF NOT EXISTS PARTITION (2);
    INSERT INTO P PARTITION (2) SELECT 5 AS n FROM @seen WHERE c == 0;
    """
    results = [finish(job) for job in [start(lake, load_once) for _ in range(6)]]
    assert [status for status, _ in results] == [0] * 6
    assert lake.rows("SELECT n FROM P") == [(5,)]


def test_a_damaged_record_is_named_with_the_way_out(lake):
    lake.usql(create("A"))
    lake.write(f"/_tarn/log/{1:020}.json", "{")
    assert "move _tarn away" in lake.usql_error("INSERT INTO A VALUES (1);")


@pytest.mark.parametrize("removed", [[1, 2, 3], [3]])
def test_only_the_last_record_is_needed(lake, removed):
    for n in range(1, 6):
        lake.usql(f"CREATE DATABASE d{n};")
    for number in removed:
        lake.file(f"/_tarn/log/{number:020}.json").unlink()
    lake.usql("CREATE DATABASE d6;")
    lake.usql("USE d5; USE d6;")


def test_a_linked_catalog_takes_no_output_and_stays_inside(lake):
    output = 'OUTPUT (SELECT * FROM (VALUES (1)) AS V(n)) TO "/catalog/a" USING Outputters.Csv();'
    lake.file("/tables").mkdir()
    lake.file("/catalog").symlink_to("tables")
    assert "would be in catalog/" in lake.usql_error(output)
    lake.file("/catalog").unlink()
    lake.file("/catalog").symlink_to(lake.folder)
    assert "Link or move the whole lake" in lake.usql_error(create("A"))
