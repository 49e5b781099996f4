"""External tables over PostgreSQL and ODBC."""

import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import time
from decimal import Decimal
from urllib.parse import quote

import pytest

from postgres import PASSWORD, USER, free_port

both_drivers = pytest.mark.parametrize("driver", ["libpq", "Unicode"])
LONG = "é😀x" * 3000


def external(name, columns="", location=None):
    columns = columns and f"({columns})"
    options = f"LOCATION = N'{location or name}', DATA_SOURCE = db"
    return f"CREATE EXTERNAL TABLE {name} {columns} WITH ({options});"


def rows_read(lake, statement):
    """From the server."""
    record = lake.folder / "stats.json"
    lake.run("sql", statement, "--stats", record)
    steps = [step for job in json.loads(record.read_text())["jobs"] for step in job["steps"]]
    return sum(step.get("rows_read", 0) for step in steps if "://" in step["name"])


def start(lake, statement):
    return subprocess.Popen(
        [lake.tarn, "sql", statement],
        env=lake.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def await_sleeper(database, job):
    """The process id of the server's backend that is in pg_sleep."""
    query = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    while not (found := database.run(query)):
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)
    return int(found)


GUID = "0e984725-c51c-4bf4-9960-e1c80e27aba0"
TYPES = [
    ("boolean", "true", "bit", True),
    ("smallint", "-32768", "smallint", -32768),
    ("integer", "2147483647", "int", 2147483647),
    ("bigint", "-9223372036854775808", "bigint", -(2**63)),
    ("real", "0.1", "real", Decimal("0.1")),
    ("float8", "0.30000000000000004", "float", Decimal("0.30000000000000004")),
    ("numeric(38,0)", "9" * 38, "decimal", int("9" * 38)),
    ("numeric(38,37)", "-1." + "0" * 36 + "1", "decimal", Decimal("-1." + "0" * 36 + "1")),
    ("numeric(9,2)", "10000.5", "decimal", Decimal("10000.50")),
    ("numeric", "0.125", "decimal", Decimal("0.125")),
    ("money", "12.34", "decimal", Decimal("12.34")),
    ("date", "0001-01-01", "date", "0001-01-01"),
    ("time", "23:59:59.999999", "time", "23:59:59.999999"),
    ("timestamp", "9999-12-31 23:59:59.999999", "datetime2", "9999-12-31T23:59:59.999999"),
    ("timestamptz", "2024-03-10 02:30:00.5-05", "datetimeoffset", "2024-03-10T07:30:00.5+00:00"),
    ("uuid", GUID, "uniqueidentifier", GUID.upper()),
    ("bytea", "\\x00ff" + "5c" * 2000, "varbinary", "0x00FF" + "5C" * 2000),
    ("varchar(2)", "😀😀", "nvarchar", "😀😀"),
    ("text", "", "nvarchar", ""),
    ("text", LONG, "nvarchar", LONG),
    ("jsonb", '{"a":[1]}', "nvarchar", '{"a": [1]}'),
    ("int[]", "{1,2}", "nvarchar", "{1,2}"),
    ("mood", "calm", "nvarchar", "calm"),
    ("price", "1.5", "decimal", Decimal("1.5")),
]


@pytest.mark.parametrize("driver", ["libpq", "Unicode", "ANSI"])
def test_types_are_inferred_and_values_arrive_whole(lake, database, connect, driver):
    columns = ", ".join(f"c{i} {row[0]}" for i, row in enumerate(TYPES))
    values = ", ".join(f"'{row[1]}'" for row in TYPES)
    database.run(f"""CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN price AS numeric(5,1);
        CREATE TABLE t ({columns}); INSERT INTO t DEFAULT VALUES;
        INSERT INTO t VALUES ({values})""")
    connect(database, driver)
    if driver == "ANSI":  # unixODBC passes it only ASCII.
        lake.run("sql", f"ALTER DATABASE SCOPED CREDENTIAL login WITH IDENTITY = '{USER}'")
        lake.environment["PGPASSWORD"] = PASSWORD
    names = lake.rows(f"""{external("t", location="PUBLIC.T")} SELECT DATA_TYPE FROM
        INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 't' ORDER BY ORDINAL_POSITION""")
    assert names == [(row[2],) for row in TYPES]
    nulls, found = lake.rows("SELECT * FROM t ORDER BY c1")
    assert nulls == (None,) * len(TYPES)
    assert [str(value).upper() if value == GUID else value for value in found] == [
        row[3] for row in TYPES
    ]


@both_drivers
def test_a_value_that_does_not_fit_names_its_column(lake, database, connect, driver):
    cases = [
        ("float8", "NaN", "float"),
        ("numeric(5,1)", "NaN", "decimal(5,1)"),
        ("numeric", "Infinity", "decimal(9,1)"),
        ("timestamptz", "infinity", "datetime2"),
        ("date", "0044-03-15 BC", "date"),
        ("time", "24:00", "time"),
        ("int", "300", "tinyint"),
        ("text", "abcd", "varchar(3)"),
        ("text", "ten", "int"),
        ("int", "1", "date"),
    ]
    columns = ", ".join(f"'{value}'::{kind} AS c{i}" for i, (kind, value, _) in enumerate(cases))
    database.run(f"CREATE VIEW t AS SELECT {columns}, NULL::int AS absent, 1.0 / 3 AS third")
    url = connect(database, driver)
    declared = ", ".join(f"c{i} {case[2]}" for i, case in enumerate(cases))
    declared += ", absent int NOT NULL, gone int, third decimal(3,2)"
    lake.run("sql", external("t", declared) + external("inferred", location="t"))
    for column in [f"c{i}" for i in range(len(cases))] + ["absent", "gone"]:
        message = lake.run("sql", f"SELECT {column} FROM t", status=1).stderr.splitlines()[0]
        assert f"'{column}'" in message.replace('"', "'") and url in message
    assert "third" in lake.run("sql", "SELECT third FROM inferred", status=1).stderr
    assert lake.rows("SELECT third FROM t") == [(Decimal("0.33"),)]
    assert lake.rows("SELECT COUNT(*) FROM t") == [(1,)]


@both_drivers
def test_pushed_filters_lose_no_row(lake, database, connect, driver):
    """Each filter finds the same rows on the server as in a copy of the converted table."""
    dice = random.Random(4)
    numbers = ["-1.005", "-1", "-0.5", "0", "0.994", "0.995", "1", "1.5", "2"]
    times = ["2024-03-09 23:59:59.9996", "2024-03-10", "2024-03-10 00:00:00.002"]
    times += ["2024-03-10 00:00:29.9", "2024-03-10 00:00:30", "2024-03-11"]
    texts = ["k", "K", "k  ", " k", "\u212a", "é", "É", "", "a'b\\", "10"]
    binaries = ["\\x", "\\x01", "\\x0100", "\\x010001", "\\x02"]
    columns = {
        "o": ("bytea", "varbinary(4)", binaries),
        "a": ("numeric", "int", numbers),
        "b": ("numeric(9,3)", "decimal(9,2)", numbers),
        "c": ("numeric(9,3)", "decimal(12,4)", numbers),
        "d": ("float8", "real", numbers),
        "e": ("real", "float", numbers),
        "f": ("numeric(9,3)", "bit", numbers),
        "g": ("timestamp", "date", times),
        "h": ("timestamp", "datetime", times),
        "i": ("timestamp", "smalldatetime", times),
        "j": ("timestamptz", "datetime2(3)", times),
        "k": ("timestamptz", "datetimeoffset", times),
        "l": ("date", "datetime2", times),
        "m": ("text", "nvarchar(9)", texts),
        "n": ("text", "nvarchar(9) COLLATE Latin1_General_CI_AI", [*texts, "e"]),
    }
    rows = [
        ", ".join(
            "NULL" if dice.random() < 0.1 else f"$${dice.choice(v)}$$" for *_, v in columns.values()
        )
        for _ in range(60)
    ]
    database.run(f"""CREATE TABLE t ({", ".join(f"{n} {c[0]}" for n, c in columns.items())});
        INSERT INTO t VALUES ({"), (".join(rows)})""")
    connect(database, driver)

    def condition(name):
        values = columns[name][2]
        value = dice.choice(values)
        if values is times:
            zone = dice.choice(["", "+01:00"]) if name == "k" else ""
            kind = "datetimeoffset" if zone else "datetime2"
            value = f"CAST('{value}{' 00:00' * (len(value) == 10)}{zone}' AS {kind})"
        elif values is binaries:
            value = value.replace("\\", "0")
        elif values is not numbers:
            value = "N'" + value.replace("'", "''") + "'"
        test = f"{name} {dice.choice(['=', '=', '<>', '<', '<=', '>', '>='])} {value}"
        return dice.choice(
            [test, test, f"NOT {test}", f"{test} OR {name} IS NULL", f"{name} IN ({value}, NULL)"]
        )

    tests = [condition(name) for name in columns for _ in range(3)]
    tests += [
        f"({dice.choice(tests)}) {word} NOT ({dice.choice(tests)})" for word in ["AND", "OR"] * 3
    ]
    declared = ", ".join(f"{name} {column[1]}" for name, column in columns.items())
    lake.run("sql", external("t", declared) + "CREATE TABLE kept WITH (HEAP) AS SELECT * FROM t")
    pushed = "".join(f"SELECT COUNT(*) AS n FROM t WHERE {test};" for test in tests)
    counts = lake.run("sql", pushed).stdout.split()[1::2]
    sums = ", ".join(f"COUNT(CASE WHEN {test} THEN 1 END)" for test in tests)
    expected = lake.rows(f"SELECT {sums} FROM kept")[0]
    assert list(zip(tests, map(int, counts), strict=True)) == list(
        zip(tests, expected, strict=True)
    )


@both_drivers
def test_the_watermark_and_the_column_list_reach_the_server(lake, database, connect, driver):
    database.run("""CREATE TABLE base AS SELECT n AS id, 'name ' || n AS name,
        timestamptz '2024-01-01Z' + n * interval '1 minute' AS at FROM generate_series(1, 5000) n;
        CREATE VIEW t AS SELECT *, 1 / (id - id) AS trap FROM base""")
    connect(database, driver)
    lake.run("sql", external("t") + external("plain", "id int, at datetime2", "t"))
    assert rows_read(lake, "SELECT id FROM t WHERE name IN ('NAME 7 ', 'name 8') OR id < 3") == 4
    for table in ["t", "plain"]:
        load = f"""LOAD INTO {table}_copy FROM CHANGES (SELECT id, at FROM {table})
            KEY (id) WATERMARK at LOOKBACK 2 MINUTES"""
        assert [rows_read(lake, load), rows_read(lake, load)] == [5000, 3]
    database.run("INSERT INTO base VALUES (0, 'no time', NULL)")
    assert "'at'" in lake.run("sql", load, status=1).stderr
    lake.run("sql", "ALTER EXTERNAL DATA SOURCE db SET PUSHDOWN = OFF")
    assert rows_read(lake, "SELECT id FROM t WHERE id = 1") == 5001


@both_drivers
def test_names_stay_names(lake, database, connect, driver):
    table, column = 'a"; DROP TABLE t; --\\?{x}.é]', "it's \"? {d}\\"
    quoted = [name.replace('"', '""') for name in (table, column)]
    database.run(
        f"""CREATE TABLE t (); CREATE TABLE "{quoted[0]}" AS SELECT 'x'')--\\' AS "{quoted[1]}" """
    )
    connect(database, driver)
    location = "public.[" + table.replace("]", "]]") + "]"
    query = f"SELECT * FROM e WHERE [{column}] = 'x'')--\\'"
    assert lake.rows(external("e", location=location) + query) == [("x')--\\",)]
    assert database.rows("SELECT count(*) FROM t") == [(0,)]
    assert "no table named" in lake.run("sql", external("f", location="t;t"), status=1).stderr


def test_other_encodings_arrive_as_unicode(lake, postgres, connect):
    database = postgres.database("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
    database.run("CREATE TABLE t AS SELECT 'Zoë' AS name")
    connect(database)
    assert lake.rows(external("t") + "SELECT * FROM t WHERE name <> 'zoe'") == [("Zoë",)]
    publish = "CREATE TABLE u WITH (HEAP) AS SELECT N'日本' AS name; PUBLISH u TO db AS 'u'"
    assert "LATIN1" in lake.run("sql", publish, status=1).stderr


def test_another_kind_of_server_reads_and_takes_rows(lake):
    path, settings = lake.folder / "shop.db", lake.folder / "odbc.ini"
    settings.write_text(f"[shop]\nDriver=SQLite3\nDatabase={path}\n")
    lake.environment["ODBCINI"] = str(settings)
    # The driver leaves the settings that it has read behind when it is unloaded.
    lake.environment["ASAN_OPTIONS"] += ":detect_leaks=0"
    server = sqlite3.connect(path, isolation_level=None)
    server.execute("CREATE TABLE t (id integer, note text, at timestamp, x double)")
    rows = [(n, LONG if n == 2 else None, f"2024-01-0{n} 10:00:00", n / 2) for n in (1, 2, 3)]
    server.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
    lake.run(
        "sql", "CREATE EXTERNAL DATA SOURCE db WITH (LOCATION = 'odbc://shop');" + external("t")
    )
    assert rows_read(lake, "SELECT id FROM t WHERE at >= '2024-01-02' AND id < 3") == 1
    refresh = "LOAD INTO u FROM SNAPSHOT (SELECT * FROM t) KEY (id) ON DELETE REMOVE;"
    refresh += "PUBLISH u TO db AS 'u'; PRINT @@ROWCOUNT"
    for change in ["SELECT 1", "UPDATE t SET x = 7, id = id + id / 3 WHERE id > 1"]:
        server.execute(change)
        assert lake.run("sql", refresh).stderr == "3\n"
        published, source = (
            server.execute(f"SELECT * FROM {t} ORDER BY id").fetchall() for t in "ut"
        )
        assert published == source
    server.close()
    exact = "SELECT CAST(1 AS decimal(30,10)) AS d INTO v; PUBLISH v TO db AS 'v'"
    assert 'column "d"' in lake.run("sql", exact, status=1).stderr


@both_drivers
def test_a_server_that_is_not_there_is_named(lake, database, connect, driver):
    url = connect(database, driver)
    lake.run("sql", external("t", "n int"))
    lake.run(
        "sql", f"ALTER DATABASE SCOPED CREDENTIAL login WITH IDENTITY = '{USER}', SECRET = 'hush0'"
    )
    message = lake.run("sql", "SELECT * FROM t", status=1).stderr
    assert f"cannot connect to {url}" in message and "hush0" not in message
    url = f"postgresql://127.0.0.1:{free_port()}/x" if driver == "libpq" else "odbc://none"
    moved = f"ALTER EXTERNAL DATA SOURCE db SET LOCATION = '{url}'; SELECT * FROM t"
    assert f"cannot connect to {url}" in lake.run("sql", moved, status=1).stderr


def test_a_silent_server_does_not_hang_the_job(lake):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"postgresql://127.0.0.1:{listener.getsockname()[1]}/x"
        lake.environment["TARN_REMOTE_TIMEOUT"] = "1"
        script = f"CREATE EXTERNAL DATA SOURCE db WITH (LOCATION = '{url}');" + external("t")
        assert f"{url} gave no answer" in lake.run("sql", script, status=1).stderr


@both_drivers
@pytest.mark.parametrize("mishap", ["crash", "terminate", "ctrl-c"])
def test_a_read_that_breaks_off_changes_nothing(lake, database, connect, driver, mishap):
    database.run("""CREATE TABLE pause AS SELECT 60 AS seconds;
        CREATE VIEW t AS SELECT n AS id, n AS stamp FROM generate_series(1, 9000) n
        WHERE n <> 8000 OR pg_sleep((SELECT seconds FROM pause)) IS NOT NULL""")
    url = connect(database, driver)
    lake.run("sql", external("t"))
    load = "LOAD INTO u FROM CHANGES (SELECT * FROM t) KEY (id) WATERMARK stamp"
    with start(lake, load) as job:
        backend = await_sleeper(database, job)
        if mishap == "crash":
            database.server.stop()
            database.server.start()
        elif mishap == "terminate":
            database.run(f"SELECT pg_terminate_backend({backend})")
        else:
            job.send_signal(signal.SIGINT)
        message = job.communicate(timeout=30)[1]
    assert job.returncode == 1
    assert ("interrupted" if mishap == "ctrl-c" else f"lost the connection to {url}") in message
    assert not lake.table("u").exists()
    # The lock comes only once the server has given up the query.
    database.run("SET lock_timeout = '30s'; TRUNCATE pause; INSERT INTO pause VALUES (0)")
    assert lake.rows(load) == [(9000, 0, 0, 0, 0, 0)]


def test_secrets_are_sealed_with_a_key_outside_the_lake(lake, database):
    database.run("CREATE TABLE t AS SELECT 1 AS n")
    home, record = lake.folder / "home", lake.folder / "stats.json"
    del lake.environment["TARN_SECRET_KEY"]
    lake.environment.update(HOME=str(home), XDG_CONFIG_HOME="")
    secret = quote(PASSWORD, safe="")
    urls = [
        database.url.replace("//", f"//{USER}:{secret}@"),
        f"{database.url}?user={USER}&password={secret}&sslmode=prefer",
    ]
    script = f"CREATE EXTERNAL DATA SOURCE db WITH (LOCATION = '{urls[0]}');" + external("t")
    script += f"ALTER EXTERNAL DATA SOURCE db SET LOCATION = '{urls[1]}'; SELECT * FROM t;"
    script += "SELECT * FROM sys.external_data_sources; SELECT * FROM sys.dm_pdw_exec_requests;"
    seen = [lake.run("sql", script, "--stats", record).stdout, record.read_text()]
    for url in [*urls, f"postgresql://{USER}:w/{secret}@127.0.0.1:1/x"]:
        again = f"CREATE EXTERNAL DATA SOURCE db WITH (LOCATION = '{url}')"
        seen.append(lake.run("sql", again, status=1).stderr)
    seen += [path.read_text("latin-1") for path in lake.path.rglob("*") if path.is_file()]
    assert not [text for text in seen if secret in text or PASSWORD[:8] in text]

    key = home / ".config/tarn/secret-key"
    assert key.stat().st_mode & 0o777 == 0o600
    lake.environment["TARN_SECRET_KEY"] = "some other long key"
    assert "another key" in lake.run("sql", "SELECT * FROM t", status=1).stderr
    lake.environment.update(TARN_SECRET_KEY=key.read_text(), HOME=os.devnull)
    assert lake.rows("SELECT * FROM t") == [(1,)]


@pytest.mark.parametrize("home", [os.devnull, "the lake"])
def test_with_no_place_for_a_key_only_databases_miss_the_secret(lake, database, connect, home):
    database.run("CREATE TABLE t AS SELECT 1 AS n")
    del lake.environment["TARN_SECRET_KEY"]
    lake.environment.update(HOME=home.replace("the lake", str(lake.path)), XDG_CONFIG_HOME="")
    connect(database)
    assert not list(lake.path.rglob("secret-key"))
    assert "credential 'login'" in lake.run("sql", external("t"), status=1).stderr

    lake.run("sql", f"ALTER DATABASE SCOPED CREDENTIAL login WITH IDENTITY = '{USER}'")
    lake.environment["PGPASSWORD"] = PASSWORD
    assert lake.rows(external("t") + "SELECT * FROM t") == [(1,)]
    passwords = lake.folder / "pgpass"
    passwords.write_text(f"*:*:*:{USER}:{lake.environment.pop('PGPASSWORD')}\n")
    passwords.chmod(0o600)
    lake.environment["PGPASSFILE"] = str(passwords)
    assert lake.rows("SELECT * FROM t") == [(1,)]
