"""What a commit in a bucket costs, and how it goes with readers, other engines and folders."""

import json
import math
import socket

import pyarrow as pa
import pytest
from bucket_trial import is_probe, seen_by_delta_rs
from deltalake import write_deltalake

from lake import Lake
from stores.bucket_lake import BucketLake
from stores.proxy import error_reply
from trial_jobs import usql_table

on_s3 = pytest.mark.parametrize("kind", ["s3"])
on_azure = pytest.mark.parametrize("kind", ["azure"])

TWO_TABLES = (
    "CREATE TABLE A (n int); CREATE TABLE B (n int); INSERT A VALUES (1); INSERT B VALUES (1)"
)
BOTH = "BEGIN TRAN; UPDATE A SET n += 1; UPDATE B SET n += 1; COMMIT"
SUMS = "SELECT (SELECT SUM(n) FROM A) AS a, (SELECT SUM(n) FROM B) AS b"
FAR = (
    usql_table("T")
    + """INSERT INTO T VALUES (1, 1);
    OUTPUT (SELECT * FROM (VALUES (7)) AS V(n)) TO "/far/a.csv" USING Outputters.Csv();"""
)


@pytest.fixture
def direct(tarn, tmp_path, servers, kind):
    """A lake whose commands go past the proxy, but for those that it starts."""
    return BucketLake(tarn, tmp_path, servers(kind).bucket())


def finish(process):
    printed, messages = process.communicate(timeout=120)
    return process.returncode, printed + messages


def kill_at(gate, process):
    gate.wait()
    process.kill()
    finish(process)
    gate.release("cut_request")


@on_azure
def test_a_statement_takes_few_requests_however_many_tables_there_are(direct, proxy):
    direct.usql("".join(usql_table(f"T{n}") for n in range(12)) + "INSERT INTO T1 VALUES (1, 1);")

    def count(script):
        proxy.requests.clear()
        assert finish(direct.start("sql", script, endpoint=proxy.endpoint))[0] == 0
        return sum(not is_probe(request) for request in proxy.requests)

    select, insert = "SELECT n FROM T1;", "INSERT INTO T2 VALUES (1, 1);"
    counts = [count(select), count(select * 2), count(insert), count(insert * 2)]
    assert counts[0] <= 9 and counts[1] - counts[0] <= 7
    assert counts[2] <= 20 and counts[3] - counts[2] <= 18


@on_s3
def test_a_reader_that_cannot_write_sees_no_half_of_a_job(direct, proxy):
    direct.run("sql", TWO_TABLES)
    second = proxy.hold("PUT", "/B/_delta_log/")
    first = proxy.hold("PUT", "/A/_delta_log/", after=True)
    job = direct.start("sql", BOTH, endpoint=proxy.endpoint)
    first.wait()
    kill_at(second, job)
    proxy.on("PUT|POST|DELETE", "", lambda _: error_reply(403, "AccessDenied"), math.inf)
    assert finish(direct.start("sql", SUMS, endpoint=proxy.endpoint)) == (0, "a,b\n1,1\n")
    assert direct.rows(SUMS) == [(2, 2)]
    assert finish(direct.start("sql", SUMS, endpoint=proxy.endpoint)) == (0, "a,b\n2,2\n")
    status, messages = finish(direct.start("sql", "DROP TABLE A", endpoint=proxy.endpoint))
    assert (status, "AccessDenied" in messages, "may have" in messages) == (1, True, False)


@on_s3
@pytest.mark.parametrize("undone_by", ["the job", "another"])
def test_another_engine_s_commit_undoes_a_job_once(direct, proxy, undone_by):
    direct.run("sql", TWO_TABLES)
    gate = proxy.hold("PUT", "/B/_delta_log/")
    script = BOTH.replace("COMMIT", "CREATE TABLE N (n int); COMMIT")
    job = direct.start("sql", script, endpoint=proxy.endpoint)
    gate.wait()
    row = pa.table({"n": pa.array([10], pa.int32())})
    write_deltalake(
        direct.location("B"), row, mode="append", storage_options=direct.storage_options
    )
    if undone_by == "another":
        assert direct.rows(SUMS) == [(1, 11)]
        direct.run("sql", "INSERT A VALUES (100)")
    gate.release()
    status, messages = finish(job)
    assert (status, "3960" in messages) == (1, True), messages
    assert direct.rows(SUMS) == [(101 if undone_by == "another" else 1, 11)]
    assert direct.rows("SELECT name FROM sys.tables ORDER BY name") == [("A",), ("B",)]
    assert len(seen_by_delta_rs(direct)) == 2
    records = [json.loads(direct.get(name)) for name in direct.names("/_tarn/log/0")]
    assert sum(record["undoes"] for record in records) == 1


@on_azure
def test_a_snapshot_outlasts_a_drop_and_a_new_table_and_view_of_its_names(direct, proxy):
    direct.run("sql", TWO_TABLES + "\nGO\nCREATE VIEW V AS SELECT n + 1 AS n FROM B")
    gate = proxy.hold("GET", "/V/_delta_log/")
    reader = direct.start("sql", "SELECT n FROM V", endpoint=proxy.endpoint)
    gate.wait()
    direct.run(
        "sql",
        """DROP VIEW V; DROP TABLE B; CREATE TABLE B (n int); INSERT B VALUES (50)
        GO
        CREATE VIEW V AS SELECT n + 2 AS n FROM B""",
    )
    direct.run("vacuum", "--retain-hours", "0")
    gate.release()
    assert finish(reader) == (0, "n\n2\n")
    assert direct.rows("SELECT n FROM V") == [(52,)]


@on_s3
def test_a_lake_goes_between_a_bucket_and_a_folder_even_in_mid_commit(lake, direct, proxy):
    lake.run(
        "sql", TWO_TABLES + "; CREATE TABLE Gone (n int); INSERT Gone VALUES (9); DROP TABLE Gone"
    )

    def upload(target):
        files = (path for path in lake.path.rglob("*") if path.is_file())
        target.put_image({f"/{path.relative_to(lake.path)}": path.read_bytes() for path in files})

    upload(direct)
    direct.run("restore", "Gone")
    direct.run("sql", "DROP TABLE Gone")
    gate = proxy.hold("PUT", "/B/_delta_log/")
    kill_at(gate, direct.start("sql", BOTH, endpoint=proxy.endpoint))

    (lake.folder / "back").mkdir()
    lake = Lake(lake.tarn, lake.folder / "back")
    for name, content in direct.image().items():
        lake.write(name, content)
    assert lake.rows(SUMS) == [(2, 2)]
    assert lake.rows("SELECT name FROM sys.tables ORDER BY name") == [("A",), ("B",)]
    lake.run("sql", f"CREATE TABLE Gone (m int); INSERT Gone VALUES (3); {BOTH}; {BOTH}")
    lake.run("vacuum", "--retain-hours", "0")
    lake.run("verify")

    again = BucketLake(direct.tarn, direct.folder, direct.bucket)
    upload(again)
    assert again.rows(f"{BOTH}; {SUMS}") == [(5, 5)]
    assert again.rows("SELECT m FROM Gone") == [(3,)]
    again.run("verify")


@on_azure
def test_a_lake_in_a_folder_commits_its_output_to_a_bucket(lake, direct, proxy):
    lake.environment = direct.environment | {"TARN_LAKE": str(lake.path)}
    job = ["run", lake.script(FAR), "--lake", lake.path, "--mount", f"/far={direct.url}"]
    kill_at(
        proxy.hold("PUT", "/.tarn-(?!probe)", after=True),
        direct.start(*job, endpoint=proxy.endpoint),
    )
    assert (lake.rows("SELECT name FROM sys.tables"), direct.get("/a.csv")) == ([], None)
    # The first write of that name only tries whether it is allowed.
    kill_at(proxy.hold("PUT", "/a.csv", skip=1), direct.start(*job, endpoint=proxy.endpoint))
    assert lake.rows("SELECT n FROM T") == [(1,)]
    assert direct.image() == {"/a.csv": b"7\r\n"}


@on_s3
def test_an_output_waits_for_the_machine_that_it_is_on(direct, proxy):
    far, here = direct.folder / "far", json.dumps(socket.gethostname()).encode()
    far.mkdir()
    gate = proxy.hold("PUT", "/T/_delta_log/")
    job = direct.start("run", direct.script(FAR), "--mount", f"/far={far}", endpoint=proxy.endpoint)
    kill_at(gate, job)
    [record] = direct.names("/_tarn/log/0")
    direct.put(record, direct.get(record).replace(here, b'"another"'))
    away = far.rename(far.with_name("away"))
    assert direct.rows("INSERT T VALUES (2, 2); SELECT SUM(n) FROM T") == [(3,)]

    away.rename(far)
    direct.put("/_tarn/log/head", direct.get("/_tarn/log/head").replace(b'"another"', here))
    direct.rows("SELECT n FROM T")
    assert [(path.name, path.read_text()) for path in far.iterdir()] == [("a.csv", "7\n")]
    assert json.loads(direct.get("/_tarn/log/head"))["steps"] == []


@on_s3
def test_a_long_commit_is_staged_and_a_damaged_table_can_be_dropped(direct):
    partitions = ", ".join(f"({n}, {n})" for n in range(90))
    bounds = ", ".join(map(str, range(90)))
    direct.run(
        "sql",
        f"""CREATE TABLE T (n int, day int)
            WITH (PARTITION (day RANGE RIGHT FOR VALUES ({bounds})));
        INSERT T VALUES {partitions}""",
    )
    assert json.loads(direct.get(direct.names("/_tarn/log/0")[-1]))["steps"][0]["held"]
    assert (direct.rows("SELECT COUNT(*) FROM T"), direct.names("/_tarn/staging/")) == ([(90,)], [])
    direct.put(direct.names("/catalog/master/dbo/T/_delta_log/")[0], "damaged")
    direct.run("sql", "DROP TABLE T")
    direct.run("vacuum", "--retain-hours", "0")
    assert direct.rows("CREATE TABLE T (m int); INSERT T VALUES (1); SELECT m FROM T") == [(1,)]
    assert list(seen_by_delta_rs(direct).values()) == [(["{'m': 1, 'serial': None}"], 1)]
