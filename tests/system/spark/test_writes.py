"""Writes on several vertices, each of which runs twice, against the same writes on one machine."""

import gzip
import json
import subprocess
from pathlib import Path

import pyarrow.parquet
import pytest
from deltalake import DeltaTable

from lake import Lake

ROWS = 3000
ON_SPARK = ("--on", "spark")
EXTRACT = '@in = EXTRACT k int, p int, s string FROM "/in/{*}.csv" USING Extractors.Csv();\n'
ROWSET = """OPENROWSET(BULK '/in/*.csv', FORMAT = 'CSV') WITH (k int, p int, s varchar(20)) AS r"""


def fill(lake):
    for part in range(3):
        keys = range(part * ROWS // 3, (part + 1) * ROWS // 3)
        lake.write(f"/in/{part}.csv", "".join(f"{k * 7 % ROWS},{k % 5},é{k}\n" for k in keys))
    return lake


@pytest.fixture
def spark(lake):
    lake.environment.update(
        SPARK_HOME=str(Path(__file__).parents[2] / "spark/stand_in"),
        TARN_SPARK_ARGS="--twice",
        TARN_VERTEX_BYTES="1",
    )
    return fill(lake)


@pytest.fixture
def alone(tarn, tmp_path_factory):
    return fill(Lake(tarn, tmp_path_factory.mktemp("alone")))


def contents(lake, table):
    rows = DeltaTable(lake.table(table)).to_pyarrow_table(engine="datafusion").to_pylist()
    return sorted(rows, key=repr)


def logged_files(lake, table):
    logs = lake.table(table).glob("_delta_log/*.json")
    actions = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    return {lake.table(table) / action["add"]["path"] for action in actions if "add" in action}


def assert_sound(lake, *tables):
    """No attempt has left a file that no commit names."""
    lake.run("verify")
    named = set().union(*(logged_files(lake, table) for table in tables))
    assert set(lake.path.glob("catalog/master/**/part-*")) == named
    assert not list(lake.path.glob("_tarn/staging/*"))


def test_each_layout_gets_every_row_once(spark, alone):
    layouts = {
        "Hashed": "DISTRIBUTED BY HASH (k)",
        "Ranged": "DISTRIBUTED BY RANGE (k) INTO 4",
        "Parted": "PARTITIONED BY (p) DISTRIBUTED BY HASH (k) INTO 6",
    }
    script = EXTRACT + "".join(
        f"CREATE TABLE {name} (k int, p int, s string, INDEX i CLUSTERED (k) {layout});"
        for name, layout in layouts.items()
    )
    script += """ALTER TABLE Parted ADD PARTITION (0), PARTITION (1), PARTITION (2);
        INSERT INTO Hashed SELECT * FROM @in;
        INSERT INTO Ranged SELECT * FROM @in;
        INSERT INTO Parted ON INTEGRITY VIOLATION MOVE TO PARTITION (0) SELECT * FROM @in;"""
    written = alone.usql(script)["rows_written"]
    assert spark.usql(script, *ON_SPARK)["rows_written"] == written == 3 * ROWS
    for name in layouts:
        assert contents(spark, name) == contents(alone, name)
    assert {name: len(logged_files(spark, name)) for name in layouts} == {
        "Hashed": 2,
        "Ranged": 3,
        "Parted": 3,
    }
    properties = [DeltaTable(x.table("Ranged")).metadata().configuration for x in (spark, alone)]
    assert properties[0]["tarn.buckets"] == properties[1]["tarn.buckets"]
    assert_sound(spark, *layouts)


def test_identity_has_no_gap_and_no_repeat(spark):
    script = f"""CREATE TABLE T (id int IDENTITY(10, 2) NOT NULL, k int);
        INSERT T SELECT k FROM {ROWSET} WHERE p < 3;
        MERGE T USING (SELECT k FROM {ROWSET}) AS n ON T.k = n.k
        WHEN MATCHED THEN UPDATE SET k = -n.k WHEN NOT MATCHED THEN INSERT (k) VALUES (n.k);"""
    spark.run("sql", script, *ON_SPARK)
    spark.run("sql", "INSERT T VALUES (NULL)")
    ids = sorted(row["id"] for row in contents(spark, "T"))
    assert ids == list(range(10, 10 + 2 * (ROWS + 1), 2))
    assert len(logged_files(spark, "T")) > 3
    assert_sound(spark, "T")


def test_a_load_gives_the_numbers_of_one_machine(spark, alone):
    load = """LOAD INTO D FROM SNAPSHOT (SELECT s, {} AS p FROM {} WHERE {}) KEY (s)
        AS OF '2024-01-0{}' SURROGATE KEY sk SCD TYPE 2;"""
    script = load.format("p", ROWSET, "k > 50", 1) + load.format("p % 4", ROWSET, "k < 2950", 2)
    assert spark.run("sql", script, *ON_SPARK).stdout == alone.run("sql", script).stdout
    assert contents(spark, "D") == contents(alone, "D")
    assert len(logged_files(spark, "D")) > 2
    assert_sound(spark, "D")


def test_output_files_are_those_of_one_machine(spark, alone):
    script = f"""REFERENCE ASSEMBLY [Microsoft.Analytics.Samples.Formats]; {EXTRACT}
        OUTPUT @in TO "/out/wide.csv.gz"
        USING Outputters.Csv(outputHeader : true, encoding : Encoding.Unicode);
        OUTPUT @in TO "/out/all.json.gz"
        USING new Microsoft.Analytics.Samples.Formats.Json.JsonOutputter();
        OUTPUT @in TO "/out/all.parquet" USING Outputters.Parquet();"""
    # A job that sorts keeps no other output in the input's order.
    sorting = f"""{EXTRACT}
        OUTPUT @in TO "/out/{{p}}.csv" ORDER BY k DESC USING Outputters.Csv(outputHeader : true);"""

    def outputs(lake):
        readers = {
            ".gz": lambda file: gzip.decompress(file.read_bytes()),
            ".csv": Path.read_bytes,
            ".parquet": lambda file: pyarrow.parquet.read_table(file).sort_by("k").to_pylist(),
        }
        return {file.name: readers[file.suffix](file) for file in lake.file("out").iterdir()}

    for job, files in (script, 3), (sorting, 5):
        alone.usql(job)
        assert spark.usql(job, *ON_SPARK)["files_written"] == files
    assert outputs(spark) == outputs(alone)
    assert pyarrow.parquet.ParquetFile(spark.file("out/all.parquet")).num_row_groups >= 3
    assert_sound(spark)


def test_a_failed_job_leaves_no_file(spark):
    spark.environment["TARN_SPARK_ARGS"] += " --slots 1"
    spark.run("sql", "CREATE TABLE T (k int, s varchar(20) NOT NULL)")
    insert = f"INSERT T SELECT k, NULLIF(s, N'é{ROWS - 1}') FROM {ROWSET}"
    assert "null" in spark.run("sql", insert, *ON_SPARK, status=1).stderr.lower()
    assert not contents(spark, "T")
    assert_sound(spark, "T")


def test_vacuum_leaves_the_files_of_an_open_transaction(spark):
    spark.run("sql", "CREATE TABLE T (k int)")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [spark.tarn, "shell", *ON_SPARK]
    with subprocess.Popen(command, env=spark.environment, text=True, **pipes) as shell:
        print(f"BEGIN TRAN; INSERT T SELECT k FROM {ROWSET}; SELECT 1 AS n;", file=shell.stdin)
        print("GO", file=shell.stdin, flush=True)
        assert shell.stdout.readline() == "n\n"
        spark.run("vacuum", "--retain-hours", "0")
        shell.communicate("COMMIT;\nGO\n")
    assert len(contents(spark, "T")) == ROWS
    assert_sound(spark, "T")
