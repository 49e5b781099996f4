"""What a connection keeps, shares and may do."""

import threading
from contextlib import closing

import pymssql
import pytest

from lake import Lake
from server import READER, READER_PASSWORD, Server


def connect(server, user=None, password=None, **options):
    login = user or server.user, password or server.password
    return closing(
        pymssql.connect(server.host, *login, port=server.port, **{"autocommit": True, **options})
    )


def rows(connection, batch):
    cursor = connection.cursor()
    cursor.execute(batch)
    return cursor.fetchall() if cursor.description else None


def error_of(connection, batch):
    with pytest.raises(pymssql.Error) as caught:
        cursor = connection.cursor()
        cursor.execute(batch)
        while cursor.nextset():
            pass
    return caught.value.args[0]


@pytest.fixture
def db(server):
    with connect(server) as connection:
        yield connection


@pytest.mark.parametrize(
    ("failure", "steps"),
    [
        ("DECLARE @n int = 1 / 0", [1, 2, 3, 4]),
        ("RAISERROR('no', 16, 1)", [1, 2, 3, 4]),
        ("EXEC nothing", [1, 2, 3, 4]),
        ("SELECT * FROM nowhere", [1, 2, 4]),
        ("DECLARE @n int = 'x'", [1, 2]),
        (";THROW 50001, 'no', 1", [1, 2]),
        ("SET XACT_ABORT ON DECLARE @n int = 1 / 0", [1, 2]),
        ("DECLARE c CURSOR FOR SELECT 1", [1, 2]),
    ],
)
def test_how_far_an_error_reaches(db, failure, steps):
    inner = f"INSERT #step VALUES (2) {failure}; INSERT #step VALUES (3)".replace("'", "''")
    rows(db, "CREATE TABLE #step (n int)")
    error_of(db, f"INSERT #step VALUES (1) EXEC ('{inner}') INSERT #step VALUES (4)")
    assert rows(db, "SELECT n FROM #step ORDER BY n") == [(n,) for n in steps]


def test_an_error_dooms_a_transaction_and_xact_abort_ends_it(db):
    state = "SELECT @@TRANCOUNT, XACT_STATE()"
    assert error_of(db, "BEGIN TRAN SELECT 1 / 0") == 8134
    assert rows(db, state) == [(1, -2)]
    assert error_of(db, "COMMIT") == 111233
    assert error_of(db, "ROLLBACK SET XACT_ABORT ON BEGIN TRAN SELECT 1 / 0") == 8134
    assert rows(db, state) == [(0, 0)]


def test_a_batch_is_not_a_sqlcmd_script(db):
    assert rows(db, "SELECT '$(TARN_PASSWORD)'") == [("$(TARN_PASSWORD)",)]
    assert error_of(db, ":r other.sql") == 102


def test_connections_keep_their_own_state(db, server):
    with connect(server, appname="second") as other:
        rows(db, "SELECT 1 AS n INTO #own SET DATEFIRST 2")
        rows(other, "SELECT 2 AS n INTO #own")
        assert rows(db, "SELECT n, @@DATEFIRST FROM #own") == [(1, 2)]
        assert rows(other, "SELECT n, @@DATEFIRST FROM #own") == [(2, 7)]
        [(spid,)] = rows(other, "SELECT @@SPID")
        listed = "SELECT login_name, app_name FROM sys.dm_pdw_exec_sessions WHERE sql_spid = "
        assert rows(db, f"{listed}{spid}") == [(server.user, "second")]
        rows(db, "EXEC sp_reset_connection")
        assert rows(db, "SELECT OBJECT_ID('tempdb..#own'), @@DATEFIRST") == [(None, 7)]
        assert rows(other, "SELECT n FROM #own") == [(2,)]


def test_a_snapshot_starts_at_the_first_read(db, server):
    count = "SELECT COUNT(*) FROM late_snapshot"
    rows(db, "CREATE TABLE late_snapshot (n int) BEGIN TRAN")
    with connect(server) as other:
        rows(other, "INSERT late_snapshot VALUES (1)")
        assert rows(db, count) == [(1,)]
        rows(other, "INSERT late_snapshot VALUES (2)")
    assert rows(db, count) == [(1,)]
    assert rows(db, f"COMMIT {count}") == [(2,)]


@pytest.mark.parametrize("probe", ["TOP 0 * FROM probed", "* FROM probed WHERE 1 = 0"])
def test_asking_for_no_rows_makes_no_conflict(db, server, probe):
    rows(db, "DROP TABLE IF EXISTS probed SELECT 1 AS n INTO probed")
    assert rows(db, f"BEGIN TRAN SELECT {probe}") == []
    with connect(server) as other:
        rows(other, "INSERT probed VALUES (2)")
    rows(db, "INSERT probed VALUES (3) COMMIT")
    assert rows(db, "SELECT SUM(n) FROM probed") == [(6,)]


def test_rows_that_wait_in_a_transaction_are_seen_and_kept(db, server):
    rows(db, "CREATE TABLE held (id int IDENTITY, n int NOT NULL, note varchar(20) DEFAULT 'none')")
    add = "INSERT held (n) VALUES (1) INSERT held VALUES (2, 'a long enough note'), (3, NULL)"
    rows(db, f"BEGIN TRAN {add}")
    assert rows(db, "IF (SELECT SUM(n) FROM held) = 6 SELECT 'seen'") == [("seen",)]
    assert rows(db, f"{add} DECLARE @n int SELECT @n = SUM(n) FROM held SELECT @n") == [(12,)]
    assert error_of(db, f"{add} INSERT held (n) VALUES (NULL)") == 515
    rows(db, f"ROLLBACK BEGIN TRAN {add} UPDATE held SET n += 10 {add} COMMIT {add}")
    kept = "SELECT COUNT(DISTINCT id), SUM(n), COUNT(note), MIN(note) FROM held"
    assert rows(db, kept) == [(9, 48, 6, "a long enough note")]
    rows(db, "CREATE TABLE one_file (n int) BEGIN TRAN")
    for number in range(5):
        rows(db, f"INSERT one_file VALUES ({number})")
    rows(db, "COMMIT")
    assert len(list(server.lake.table("one_file").glob("*.parquet"))) == 1


def test_queries_run_side_by_side(server):
    """The chain of joins needs other optimizers than the rest, and so a DuckDB of its own."""
    joins = " ".join(f"JOIN #n t{i} ON t{i}.n = t{i - 1}.n" for i in range(1, 30))
    answers = {}

    def work(number):
        with connect(server) as connection:
            rows(connection, f"SELECT {number} AS n INTO #n")
            answers[number] = [
                rows(connection, f"SELECT REPLICATE('x', t0.n * {turn}) FROM #n t0 {more}")[0][0]
                for turn, more in enumerate(["", joins, "", ""])
            ]

    threads = [threading.Thread(target=work, args=[number]) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == {n: ["x" * n * turn for turn in range(4)] for n in range(6)}


def files_of(lake):
    found = (path for path in lake.path.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if "scratch" not in path.parts}


CHANGES = """INSERT t VALUES (2)
    UPDATE t SET n = 2
    DELETE t
    UPDATE [#t] SET n = 2 FROM t AS [#t]
    WITH [#t] AS (SELECT * FROM t) DELETE [#t]
    MERGE t USING #mine m ON 1 = 0 WHEN NOT MATCHED THEN INSERT VALUES (m.n);
    TRUNCATE TABLE t
    DROP TABLE t
    ALTER TABLE t ADD m int
    ALTER TABLE #mine SWITCH TO t WITH (TRUNCATE_TARGET = ON)
    CREATE STATISTICS s ON t (n)
    SELECT * INTO u FROM t
    CREATE VIEW v AS SELECT 1 AS n
    CREATE SCHEMA s
    CREATE DATABASE d
    CREATE USER u WITHOUT LOGIN
    CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = 'b'
    CREATE EXTERNAL TABLE [#e] WITH (LOCATION = '/out', FILE_FORMAT = f) AS SELECT * FROM t
    COPY INTO t FROM '/in.csv'
    INSERT BULK t (n int)
    RENAME OBJECT t TO u
    EXEC sp_rename 't', 'u'
    EXEC adds
    EXEC ('DELETE t')
    PUBLISH t TO db AS 't'"""


def test_a_read_only_login_changes_only_temp_tables(lake: Lake):
    (lake.path / "in.csv").write_text("1\nbad\n")
    lake.run(
        "sql",
        """SELECT 1 AS n INTO t EXEC ('CREATE PROC adds AS INSERT t VALUES (3)')
        CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = DELIMITEDTEXT)
        CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = '/in.csv', FILE_FORMAT = f,
            REJECT_VALUE = 5, REJECTED_ROW_LOCATION = '/rejects')""",
    )
    before = files_of(lake)
    with Server(lake) as server, connect(server, READER, READER_PASSWORD) as reader:
        rows(reader, "SELECT n INTO #mine FROM t INSERT #mine SELECT * FROM e")
        assert rows(reader, "UPDATE #mine SET n += 1 SELECT SUM(n) FROM #mine") == [(4,)]
        rights = "SELECT " + ", ".join(
            f"HAS_PERMS_BY_NAME('t', 'OBJECT', '{right}')" for right in ("SELECT", "INSERT")
        )
        assert rows(reader, rights) == [(1, 0)]
        for statement in CHANGES.splitlines():
            assert error_of(reader, statement) == 229, statement
    assert files_of(lake) == before


def test_other_databases_need_the_operators_leave(lake: Lake, database, request):
    url = request.getfixturevalue("connect")(database)
    database.run("CREATE TABLE far AS SELECT 7 AS n")
    lake.run("sql", "CREATE EXTERNAL TABLE far WITH (LOCATION = 'far', DATA_SOURCE = db)")
    define = f"CREATE EXTERNAL DATA SOURCE other WITH (LOCATION = '{url}'"
    with Server(lake) as server, connect(server) as db:
        for statement in (
            "SELECT * FROM far",
            f"{define})",
            "SELECT 1 n INTO t PUBLISH t TO db AS 't'",
        ):
            assert error_of(db, statement) == 229, statement
    with Server(lake, "--allow-source", url) as server, connect(server) as db:
        assert rows(db, "SELECT * FROM far") == [(7,)]
        rows(
            db,
            f"CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'me' {define}, CREDENTIAL = c)",
        )
        assert error_of(db, "PUBLISH t TO other AS 't'") == 229
