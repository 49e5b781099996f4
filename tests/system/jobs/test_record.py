"""The job record: its figures against independent counts, its bounds, and what the lake keeps."""

import json

import pyarrow as pa
import pytest
from deltalake import write_deltalake

ROWS = 12_000
SETUP = """
CREATE TABLE facts (id int, shop int, month int)
WITH (DISTRIBUTION = HASH(shop), PARTITION (month RANGE RIGHT FOR VALUES (4, 8)));
COPY INTO facts FROM '/facts.csv';
CREATE TABLE shops WITH (DISTRIBUTION = HASH(shop)) AS
SELECT DISTINCT shop, shop % 3 AS region FROM facts;
"""
FACTS = [(id, 0 if id % 2 else id % 50, id % 12) for id in range(ROWS)]


def record_of(lake, text, *options, status=0):
    path = lake.folder / "record.json"
    lake.run("sql", text, "--stats", path, *options, status=status)
    return json.loads(path.read_text())


def figure(stage, key):
    return stage[key]["value"], stage[key]["basis"]


def advice(record):
    return {each["kind"]: each["message"] for job in record["jobs"] for each in job["advice"]}


@pytest.fixture
def loaded(lake):
    lake.write("/facts.csv", "".join("{},{},{}\n".format(*row) for row in FACTS))
    return record_of(lake, SETUP)


@pytest.mark.usefixtures("loaded")
def test_fused_stages_are_measured(lake):
    [job] = record_of(
        lake,
        """SELECT region, COUNT(*)
        FROM facts
        JOIN shops ON facts.shop = shops.shop
        WHERE month >= 8 AND id % 5 = 0
        GROUP BY region""",
    )["jobs"]
    facts, shops, join, group, result = job["stages"]
    wanted = [row for row in FACTS if row[2] >= 8 and row[0] % 5 == 0]
    assert figure(facts, "rows_in") == (ROWS // 3, "known")
    assert (facts["vertex_unit"], facts["partitions"]) == ("bucket run", {"kept": 1, "skipped": 2})
    assert figure(shops, "rows_in") == (25, "known")
    assert figure(join, "rows_out") == figure(group, "rows_in") == (len(wanted), "measured")
    assert figure(result, "rows_in") == (len({row[1] % 3 for row in wanted}), "measured")
    assert all(stage["seconds"]["basis"] == "measured" for stage in job["stages"])
    assert [stage["lines"][-1] for stage in job["stages"]] == [2, 3, 4, 5, 1]
    assert [(edge["kind"], edge["keys"]) for edge in job["edges"]] == [
        ("local", []),
        ("local", []),
        ("redistribute", ["region"]),
        ("gather", []),
    ]
    partitions = job["tables"][0]["partitions"]
    assert [each.get("skipped", False) for each in partitions] == [True, True, False]


@pytest.mark.usefixtures("loaded")
def test_scans_that_cannot_be_told_apart_are_estimates(lake):
    [job] = record_of(
        lake,
        """SELECT COUNT(*) FROM (SELECT id FROM facts WHERE id % 2 = 0) a
        JOIN (SELECT id FROM facts WHERE id % 3 = 0) b ON a.id = b.id""",
    )["jobs"]
    first, second, join = job["stages"][:3]
    assert first["rows_out"]["basis"] == second["rows_out"]["basis"] == "estimated"
    assert "seconds" not in first
    assert figure(join, "rows_out") == (ROWS // 6, "measured")


def test_rows_by_partition_and_bucket_show_skew(lake, loaded):
    [written] = loaded["jobs"][1]["tables"]
    assert [(each["name"], each["rows"]) for each in written["partitions"]] == [
        ("below 4", 4000),
        ("from 4", 4000),
        ("from 8", 4000),
    ]
    by_dbcc = [row[0] for row in lake.rows("DBCC PDW_SHOWSPACEUSED('facts')")]
    assert written["buckets"] == by_dbcc
    assert "facts is skewed by HASH(shop)" in advice(loaded)["skew"]
    even = "CREATE TABLE even WITH (DISTRIBUTION = HASH(id)) AS SELECT id FROM facts"
    assert not advice(record_of(lake, f"{even}; DROP TABLE facts")).get("skew", "").count("even")


@pytest.mark.usefixtures("loaded")
def test_another_engines_files_ask_for_optimize(lake):
    rows = pa.table({name: pa.array([1], pa.int32()) for name in ("shop", "region")})
    for _ in range(17):
        write_deltalake(lake.table("shops"), rows, mode="append")
    found = advice(record_of(lake, "SELECT COUNT(*) FROM shops"))
    assert "17 files with no bucket tags" in found["untagged_files"]
    assert "18 files under 4 MB" in found["small_files"]


def test_a_loop_is_folded_and_a_long_script_is_cut(lake):
    lake.run("sql", "CREATE TABLE t (n int); INSERT t VALUES (1), (2)")
    looped = record_of(
        lake,
        """DECLARE @i int = 0, @n int;
        WHILE @i < 50 BEGIN SELECT @n = n FROM t; SET @i += 1 END""",
    )
    assert [job["runs"] for job in looped["jobs"]] == [1] * 19 + [31]
    assert looped["totals"]["rows_read"] == 100
    assert looped["jobs"][-1]["steps"][0]["rows_read"] == 62
    long = record_of(lake, "IF OBJECT_ID('u') > 0 PRINT 1;\n" * 1100 + "SELECT n FROM t")
    assert (len(long["jobs"]), long["jobs_left_out"]) == (1000, 101)
    assert (long["jobs"][-1]["line"], long["totals"]["rows_read"]) == (1000, 2)


def test_no_secret_reaches_a_record(lake):
    record = record_of(
        lake,
        """CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hunter2';
        CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'me', SECRET = 'hunter2';
        CREATE TABLE t (n int); CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'me',
        SECRET = '$(given)'""",
        "--set",
        "given=hunter2",
        status=1,
    )
    [kept] = lake.path.glob("_tarn/jobs/*.json")
    assert "SECRET = '*******'" in record["scripts"][0]["text"]
    assert "hunter2" not in json.dumps(record) + kept.read_text()
    assert (record["succeeded"], record["error"]["line"]) == (False, 3)


def test_no_secret_of_usql_or_a_connection_string_reaches_a_record(lake):
    lake.usql(r"""// It's kept.
        DECLARE @password string = "hunter2\"hunter2";
        DECLARE EXTERNAL @apiKey = @"hunter2";
        DECLARE @store = "AccountName=kept;AccountKey=hunter2==";
        DECLARE @file = "https://host/kept.csv?sv=1&sig=hunter2";
        CREATE DATABASE kept;""")
    lake.run("sql", "DECLARE @c varchar(40) = 'Uid=me;Pwd=hunter2'; CREATE TABLE kept (n int)")
    text = "".join(path.read_text() for path in lake.path.glob("_tarn/jobs/*.json"))
    assert "hunter" not in text and "AccountName=kept" in text and "DATABASE kept" in text


def test_lines_lead_into_included_scripts(lake):
    part = lake.folder / "part.sql"
    part.write_text("SELECT 1;\nGO\n\nSELECT 2;\n")
    record = record_of(lake, f"SELECT 0;\n:r {part}\nSELECT 3;")
    lines = []
    for job in record["jobs"]:
        script = record["scripts"][job["script_index"]]
        lines.append(script["text"].splitlines()[job["line"] - script["first_line"]])
    assert lines == [f"SELECT {number};" for number in range(4)]


def test_the_lake_keeps_the_newest_records_of_commands_that_wrote(lake):
    lake.run("sql", "SELECT 1 AS n INTO #t; SELECT n FROM #t")
    assert not list(lake.path.iterdir())
    for number in range(500):
        lake.write(f"/_tarn/jobs/20000101-000000-{number:06}.json", "{")
    record = record_of(lake, "SELECT 1 AS n INTO t")
    lake.run("sql", "SELECT n FROM t")
    kept = sorted(path.stem for path in lake.path.glob("_tarn/jobs/*.json"))
    assert (len(kept), kept[0], kept[-1]) == (500, "20000101-000000-000001", record["id"])
    again, page = lake.folder / "again.json", lake.folder / "page.html"
    lake.run("jobs", record["id"], "--stats", again, "--report", page)
    assert json.loads(again.read_text()) == record
    assert record["id"] in page.read_text()
    assert "damaged" in lake.run("jobs", kept[0], status=1).stderr
