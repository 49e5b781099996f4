"""PUBLISH to PostgreSQL, through libpq and ODBC."""

import contextlib
import random
import socket
import subprocess
import threading
from decimal import Decimal

import pytest

both_drivers = pytest.mark.parametrize("driver", ["libpq", "Unicode"])

PUBLISH = "PUBLISH t TO db AS 'mart.t'"
CREATE = "CREATE TABLE t (k varchar(9) NOT NULL, n int, PRIMARY KEY NONCLUSTERED (k) NOT ENFORCED);"


@pytest.fixture
def driver():
    return "libpq"


@pytest.fixture(autouse=True)
def source(connect, database, driver):
    connect(database, driver)


def publish(lake, before="", statement=PUBLISH):
    """The number of rows that it sent."""
    return int(lake.run("sql", f"{before}; {statement}; PRINT @@ROWCOUNT").stderr.split()[-1])


def refusal(lake, statement=PUBLISH):
    return lake.run("sql", statement, status=1).stderr


def assert_same(lake, database, columns="*"):
    ours = lake.rows(f"SELECT {columns} FROM t")
    assert sorted(database.rows(f"SELECT {columns} FROM mart.t"), key=repr) == sorted(
        ours, key=repr
    )


@both_drivers
def test_every_type_arrives_whole(lake, database):
    text = "tab\t line\r\n \\N \\. '?' 😀"
    guid = "0e984725-c51c-4bf4-9960-e1c80e27aba0"
    types = [
        ("bit", "1", "boolean", True),
        ("tinyint", "255", "smallint", 255),
        ("bigint", "-9223372036854775807", "bigint", 1 - 2**63),
        (
            "decimal(38,37)",
            "-1." + "0" * 36 + "1",
            "numeric(38,37)",
            Decimal("-1." + "0" * 36 + "1"),
        ),
        ("money", "12.3456", "numeric(19,4)", Decimal("12.3456")),
        ("real", "0.1", "real", Decimal("0.1")),
        ("float", "0.30000000000000004", "double precision", Decimal("0.30000000000000004")),
        ("date", "0001-01-01", "date", "0001-01-01"),
        ("time", "23:59:59.999999", "time(6) without time zone", "23:59:59.999999"),
        (
            "datetime",
            "2024-01-02 03:04:05.007",
            "timestamp(3) without time zone",
            "2024-01-02T03:04:05.007",
        ),
        (
            "datetimeoffset(0)",
            "2024-01-02 03:00 +02:00",
            "timestamp(0) with time zone",
            "2024-01-02T01:00:00+00:00",
        ),
        ("uniqueidentifier", guid, "uuid", guid),
        ("char(3)", "a", "character varying(3)", "a  "),
        ("varchar(3)", "", "character varying(3)", ""),
        ("nvarchar(max)", text * 400, "text", text * 400),
    ]
    columns = "".join(f"c{i} {row[0]}, " for i, row in enumerate(types))
    values = "".join("N'" + row[1].replace("'", "''") + "', " for row in types)
    done = lake.run(
        "sql",
        f"""CREATE TABLE t ({columns} [a "b"; --] varbinary(9));
        INSERT t VALUES ({values} 0x005C0A); INSERT t (c0) VALUES (NULL); {PUBLISH}""",
    )
    assert "not their offsets" in done.stderr
    assert database.rows("SELECT * FROM mart.t ORDER BY c0") == [
        (*(row[3] for row in types), "\\x005c0a"),
        (None,) * (len(types) + 1),
    ]
    assert database.rows("""SELECT format_type(atttypid, atttypmod) FROM pg_attribute
        WHERE attrelid = 'mart.t'::regclass AND attnum > 0 ORDER BY attnum""") == [
        (name,) for name in [*(row[2] for row in types), "bytea"]
    ]
    assert "c13" in refusal(lake, f"INSERT t (c13) VALUES (CHAR(0)); {PUBLISH}")
    assert "63 bytes" in refusal(lake, f"PUBLISH t TO db AS 'mart.{'x' * 64}'")


@both_drivers
def test_an_offset_arrives_as_its_instant_whatever_the_servers_zone(lake, database):
    [(name,)] = database.rows("SELECT current_database()")
    database.run(f"ALTER DATABASE {name} SET timezone = 'Asia/Kolkata'")
    publish(
        lake,
        """CREATE TABLE t (k datetimeoffset NOT NULL, at datetimeoffset,
            PRIMARY KEY NONCLUSTERED (k) NOT ENFORCED);
        INSERT t (k) VALUES ('1970-01-01 02:00 +02:00'), ('1970-01-01 02:00 -01:00')""",
    )
    assert publish(lake, "UPDATE t SET at = k WHERE DATEPART(tz, k) > 0") == 1
    publish(lake, "UPDATE t SET at = k")
    seconds = "SELECT extract(epoch FROM k)::int, extract(epoch FROM at)::int FROM mart.t"
    assert sorted(database.rows(seconds)) == [(0, 0), (10800, 10800)]


@both_drivers
def test_only_changes_are_sent(lake, database):
    fill = "INSERT t VALUES " + ", ".join(f"({n}, {n})" for n in range(1, 3001))
    assert publish(lake, CREATE + fill) == 3000
    database.run("""CREATE TABLE mart.child (k varchar(9) REFERENCES mart.t ON DELETE CASCADE);
        INSERT INTO mart.child VALUES ('2')""")
    assert publish(lake) == 0
    changes = "DELETE t WHERE n = 1; UPDATE t SET n = 0 WHERE n = 2; INSERT t VALUES ('a', 1)"
    assert publish(lake, changes) == 3
    assert database.rows("SELECT * FROM mart.child") == [("2",)]
    assert publish(lake, "UPDATE t SET k = 'A' WHERE k = 'a'") == 2
    assert publish(lake, "ALTER TABLE t REBUILD") == 0
    assert (
        publish(lake, "ALTER TABLE t ADD note varchar(2); UPDATE t SET note = 'x' WHERE n = 5") == 1
    )
    assert_same(lake, database)
    assert publish(lake, statement=f"{PUBLISH} FULL") == 3000
    assert publish(lake, "TRUNCATE TABLE t; INSERT t (k) VALUES ('b')")
    assert_same(lake, database)


@both_drivers
def test_whatever_happens_to_either_table_the_next_publish_mends(lake, database):
    publish(lake, CREATE + "INSERT t VALUES ('a', 1), ('b', 2), ('c', 3)")
    for here, there in [
        ("ALTER TABLE t ALTER COLUMN n decimal(12,2); UPDATE t SET n = n + 0.25", ""),
        (
            "ALTER TABLE t ALTER COLUMN k varchar(20) NOT NULL; INSERT t VALUES ('long enough', 0)",
            "",
        ),
        (f"DROP TABLE t; {CREATE} INSERT t VALUES ('d', 4), ('e', 5)", ""),
        ("UPDATE t SET n = 6 WHERE k = 'd'", "DELETE FROM mart.t WHERE k = 'd'"),
        ("", "TRUNCATE mart.t"),
        ("", "ALTER TABLE mart.t DROP n"),
        ("", "DROP TABLE mart.t"),
    ]:
        database.run(there)
        publish(lake, here)
        assert_same(lake, database)
    files = list(lake.table("t").glob("*.parquet"))
    lake.run("sql", "UPDATE t SET n = n + 1")
    for file in files:
        file.unlink()
    assert publish(lake) == 2
    assert_same(lake, database)


@pytest.mark.parametrize(
    "clauses", ["ON DELETE REMOVE", "SCD TYPE 2", "SCD TYPE 6 SURROGATE KEY sk", None]
)
def test_random_changes_keep_the_two_equal(lake, database, clauses):
    dice = random.Random(7)
    if not clauses:
        lake.run("sql", "CREATE TABLE t (k varchar(9), n int) WITH (DELETION_VECTORS = ON)")
    for day in [1, 2, 2, 2, 3]:
        keys = dice.sample("abcdefgh", 6)
        rows = ", ".join(f"('{dice.choice([k, k.upper()])}', {dice.randrange(2)})" for k in keys)
        change = f"DELETE t WHERE k = '{keys[0]}' AND {day} = 2; INSERT t VALUES {rows}"
        if clauses:
            change = f"""LOAD INTO t FROM SNAPSHOT (SELECT * FROM (VALUES {rows}) v (k, n))
                KEY (k) AS OF '2024-01-0{day}' {clauses}"""
        publish(lake, change)
        assert_same(lake, database)


def test_a_table_that_is_not_its_own_is_left_alone(lake, database):
    database.run("CREATE SCHEMA mart; CREATE TABLE mart.t AS SELECT 'x' AS k, 1::smallint AS n")
    lake.run("sql", CREATE + "INSERT t VALUES ('a', 1)")
    for statement in [PUBLISH, f"{PUBLISH} FULL"]:
        assert "did not publish" in refusal(lake, statement)
    assert database.rows("SELECT *, to_regclass('mart.tarn_published') FROM mart.t") == [
        ("x", 1, None)
    ]
    database.run("TRUNCATE mart.t")
    assert "smallint" in refusal(lake)
    database.run("ALTER TABLE mart.t ALTER n TYPE numeric, ADD extra int DEFAULT 7")
    assert publish(lake) == 1
    assert database.rows("SELECT * FROM mart.t") == [("a", 1, 7)]

    other = "PUBLISH u TO db AS 'MART.T'"
    assert "dbo.t" in refusal(lake, f"CREATE TABLE u WITH (HEAP) AS SELECT * FROM t; {other}")
    assert publish(lake, statement=f"{other} FULL") == 1
    database.run("DROP TABLE mart.t; CREATE TABLE mart.t AS SELECT 'y' AS k, 2 AS n")
    assert "did not publish" in refusal(lake, other)


@both_drivers
def test_a_row_that_the_server_refuses_changes_nothing(lake, database):
    publish(lake, CREATE + "INSERT t VALUES ('a', 1), ('b', 2)")
    database.run("ALTER TABLE mart.t ADD CONSTRAINT small CHECK (n < 9)")
    lake.run("sql", "DELETE t WHERE k = 'a'; INSERT t VALUES ('c', 3), ('d', 9), ('e', 4)")
    assert "small" in refusal(lake)
    assert database.rows("SELECT k FROM mart.t ORDER BY k") == [("a",), ("b",)]
    database.run("ALTER TABLE mart.t DROP CONSTRAINT small")
    assert publish(lake) == 4


@both_drivers
def test_publishers_take_turns(lake, database):
    lake.run("sql", "CREATE TABLE t (n int)")
    scripts = [
        f"INSERT t VALUES ({n}); {PUBLISH}; PUBLISH t TO db AS 'mart.t{n}';" * 2 for n in range(4)
    ]
    jobs = [
        subprocess.Popen([lake.tarn, "sql", script], env=lake.environment) for script in scripts
    ]
    assert [job.wait() for job in jobs] == [0] * 4
    assert_same(lake, database)


def relay_until_killed(listener, port, job, messages):
    """Passes tarn's messages to the server, and kills tarn as soon as it has sent that many."""
    with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def answer():
            with contextlib.suppress(OSError):
                while data := server.recv(1 << 16):
                    client.sendall(data)

        answers = threading.Thread(target=answer)
        answers.start()
        while messages and (data := client.recv(1 << 16)):
            messages -= 1
            if not messages:
                job.kill()
            server.sendall(data)
        server.shutdown(socket.SHUT_WR)
        answers.join()
    return job.wait()


@pytest.mark.parametrize("driver, first", [("libpq", True), ("libpq", False), ("Unicode", False)])
def test_a_kill_at_any_point_loses_and_repeats_nothing(lake, database, driver, first):
    """Each run is the rerun of the one before, and gets one message further."""
    lake.run(
        "sql",
        (CREATE if not first else "CREATE TABLE t (k varchar(9), n int);")
        + "INSERT t VALUES ('a', 1), ('b', 2)",
    )
    before = None
    if not first:
        publish(lake)
        before = lake.rows("SELECT * FROM t ORDER BY k")
        lake.run("sql", "DELETE t WHERE n = 1; UPDATE t SET n = 3; INSERT t VALUES ('c', 4)")
    after, port = lake.rows("SELECT * FROM t ORDER BY k"), database.server.port
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        relayed = str(listener.getsockname()[1])
        if driver == "libpq":
            url = database.url.replace(f":{port}", f":{relayed}")
            lake.run("sql", f"ALTER EXTERNAL DATA SOURCE db SET LOCATION = '{url}'")
        else:
            settings = lake.folder / "odbc.ini"
            settings.write_text(settings.read_text().replace(f"={port}", f"={relayed}"))
        for messages in range(4, 200):
            with subprocess.Popen([lake.tarn, "sql", PUBLISH], env=lake.environment) as job:
                status = relay_until_killed(listener, port, job, messages)
            exists = before or database.run("SELECT to_regclass('mart.t')")
            found = database.rows("SELECT * FROM mart.t ORDER BY k") if exists else None
            assert status in (0, -9) and found in (before, after)
            if not status:
                break
    assert messages > 15 and not status and found == after


def test_names_are_found_as_the_server_has_them(lake, database):
    database.run("CREATE SCHEMA mart")
    names = ["a", "b", "MART.c", f"{database.name}.mart.[D.d]", "A", "mart.C"]
    script = "".join(f"PUBLISH #t TO db AS '{name}'; INSERT #t VALUES (1);" for name in names)
    lake.run("sql", "CREATE TABLE #t (n int);" + script)
    counts = ", ".join(f"(SELECT count(*) FROM {t})" for t in ["a", "b", "mart.c", 'mart."D.d"'])
    assert database.run(f"SELECT {counts}") == "4|1|5|3"
