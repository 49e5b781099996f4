"""T-SQL on files that a case cannot hold: other writers' Parquet and Delta, links and secrets."""

import datetime as dt
import json
import random
import re
import uuid
from decimal import Decimal

import deltalake
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FORMATS = """
CREATE EXTERNAL FILE FORMAT plain WITH (FORMAT_TYPE = DELIMITEDTEXT);
CREATE EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET);
CREATE EXTERNAL FILE FORMAT delta WITH (FORMAT_TYPE = DELTA);
"""
NOON = dt.datetime(2024, 3, 9, 12, 0, 0, 123456)


def put(lake, name, columns, **options):
    pq.write_table(pa.table(columns), lake.write(name, b""), **options)


def rowset(path, columns=""):
    declared = f"WITH ({columns})" if columns else ""
    return f"OPENROWSET(BULK '{path}', FORMAT = 'PARQUET') {declared} AS r"


def failure(lake, sql, *options, status=1):
    return lake.run("sql", sql, *options, status=status).stderr


def totals(lake, sql):
    lake.run("sql", sql, "--stats", lake.folder / "stats.json")
    return json.loads((lake.folder / "stats.json").read_text())["totals"]


def test_parquet_types(lake):
    guid = uuid.UUID(int=0xABCDEF)
    samples = {
        "i8": (pa.array([-128], pa.int8()), -128),
        "u8": (pa.array([255], pa.uint8()), 255),
        "u16": (pa.array([2**16 - 1], pa.uint16()), 2**16 - 1),
        "u32": (pa.array([2**32 - 1], pa.uint32()), 2**32 - 1),
        "u64": (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
        "half": (pa.array([1.5], pa.float16()), Decimal("1.5")),
        "exact": (pa.array([Decimal("-1.50")], pa.decimal128(30, 2)), Decimal("-1.50")),
        "coded": (pa.array(["é"]).dictionary_encode(), "é"),
        "nothing": (pa.nulls(1), None),
        "ns": (pa.array([1709985600123456789], pa.timestamp("ns")), NOON.isoformat()),
        "early": (pa.array([-1], pa.timestamp("ns")), "1969-12-31T23:59:59.999999"),
        "zoned": (pa.array([NOON], pa.timestamp("us", "Asia/Tokyo")), NOON.isoformat()),
        "zoned_ns": (pa.array([1709985600123456789], pa.timestamp("ns", "UTC")), NOON.isoformat()),
        "clock": (pa.array([43200123456789], pa.time64("ns")), "12:00:00.123456"),
        "short_clock": (pa.array([dt.time(1, 2)], pa.time32("ms")), "01:02:00"),
        "guid": (pa.array([guid.bytes], pa.uuid()), str(guid).upper()),
        "file_index": (pa.array([b"\xff"]), "0xFF"),
    }
    put(lake, "/k=1/a[1].parquet", {name: array for name, (array, _) in samples.items()})
    expected = (*(value for _, value in samples.values()), "a[1].parquet")
    assert lake.rows(f"SELECT *, r.filename() FROM {rowset('/k=1')}") == [expected]


def test_parquet_of_other_writers(lake):
    first = dt.datetime(1, 1, 1)
    put(lake, "/p/old.parquet", {"t": [first], "s": [b"\xc3\xa9"]}, flavor="spark")
    pl.DataFrame({"s": ["new"], "t": [NOON]}).write_parquet(lake.file("/p/polars.parquet"))
    lake.write("/p/marker", b"")
    assert lake.rows(f"SELECT * FROM {rowset('/p', 't date, s nchar(3)')} ORDER BY t") == [
        ("0001-01-01", "é  "),
        ("2024-03-09", "new"),
    ]


@pytest.mark.parametrize(
    ("good", "bad", "declared", "message"),
    [
        (1, 2**31, "int", "107090.*overflow"),
        ("abc", "abcd", "varchar(3)", "107090.*truncated"),
        ("1", "1.5", "int", "107090.*convert"),
        (1, None, "int NOT NULL", "107090.*null"),
        (1.0, float("nan"), "float", "NaN"),
        (b"a", b"\xff", "varchar(3)", "not UTF-8"),
        (dt.date(2000, 1, 1), 1, "date", "206"),
    ],
)
def test_bad_parquet_value_names_its_file(lake, good, bad, declared, message):
    put(lake, "/p/a.parquet", {"v": [good]})
    put(lake, "/p/b.parquet", {"v": [bad] if declared == "date" else [good, bad]})
    printed = failure(
        lake, f"CREATE TABLE t (v {declared}) COPY INTO t FROM '/p' WITH (FILE_TYPE = 'PARQUET')"
    )
    assert re.search(message, printed)
    assert "/p/b.parquet" in printed
    assert lake.rows("SELECT COUNT(*) FROM t") == [(0,)]


def test_parquet_converts_by_tsql_rules(lake):
    put(lake, "/a.parquet", {"f": [2.75], "s": [" 7 "], "n": pa.array([None], pa.int32())})
    assert lake.rows(
        """CREATE TABLE t (f int, s int, n int NOT NULL)
        COPY INTO t (n DEFAULT 4 3, f 1, s 2) FROM '/a.parquet' WITH (FILE_TYPE = 'PARQUET')
        SELECT * FROM t"""
    ) == [(2, 7, 4)]


def test_parquet_schemas_that_differ(lake):
    put(lake, "/p/1.parquet", {"a": pa.array([1], pa.int16()), "b": [2]})
    put(lake, "/p/2.parquet", {"b": [Decimal("3.5")], "a": [2**40]})
    put(lake, "/p/3.parquet", {"A": [5], "b": [6], "c": ["x"]})
    lake.run(
        "sql",
        FORMATS
        + """CREATE EXTERNAL TABLE inferred WITH (LOCATION = '/p', FILE_FORMAT = pq)
        CREATE EXTERNAL TABLE placed (x float, y bigint) WITH (LOCATION = '/p', FILE_FORMAT = pq)
        CREATE EXTERNAL TABLE named (b int) WITH (LOCATION = '/p', FILE_FORMAT = pq)
        COPY INTO made FROM '/p' WITH (FILE_FORMAT = pq, AUTO_CREATE_TABLE = 'ON')""",
    )
    united = [(1, 2, None), (5, 6, "x"), (2**40, Decimal("3.5"), None)]
    assert lake.rows("SELECT * FROM inferred ORDER BY a") == united
    assert lake.rows("SELECT * FROM made ORDER BY a") == united
    assert lake.rows("SELECT b FROM named ORDER BY b") == [(2,), (3,), (6,)]
    assert lake.rows("SELECT y FROM placed WHERE placed.filename() = '2.parquet'") == [(2**40,)]
    assert "3.parquet: it has 3 columns, but 2" in failure(lake, "SELECT * FROM placed")


def test_nested_and_damaged_parquet(lake):
    put(lake, "/p/a.parquet", {"tags": [[1]], "n": [1], "at": [{"x": 1}]})
    assert lake.rows(f"SELECT n FROM {rowset('/p')}") == [(1,)]
    assert lake.rows(f"SELECT tags FROM {rowset('/p')}") == [("[1]",)]
    assert re.search("at. is a struct", failure(lake, f"SELECT * FROM {rowset('/p')}", status=3))
    whole = lake.file("/p/a.parquet").read_bytes()
    for damaged in (whole[:-3], whole[:4] + b"\xff" * 300 + whole[304:]):
        lake.write("/p/b.parquet", damaged)
        assert "/p/b.parquet" in failure(lake, f"SELECT SUM(n) FROM {rowset('/p')}")


def test_delta_folder(lake):
    rows = pa.table({"day": ["mon", "tue"], "n": [1, 2]})
    deltalake.write_deltalake(lake.file("/d"), rows, partition_by=["day"])
    deltalake.DeltaTable(lake.file("/d")).delete("n = 1")
    assert lake.rows(
        FORMATS
        + """CREATE EXTERNAL TABLE e (n tinyint, day char(4))
        WITH (LOCATION = '/d', FILE_FORMAT = delta)
        SELECT * FROM e CROSS JOIN OPENROWSET(BULK '/d/', FORMAT = 'DELTA') AS r"""
    ) == [(2, "tue ", "tue", 2)]


def test_mounts_and_links(lake):
    outside = lake.folder / "out[side]"
    outside.mkdir()
    pq.write_table(pa.table({"n": [1]}), outside / "a.parquet")
    put(lake, "/p/own/b.parquet", {"n": [2]})
    lake.run("sql", "CREATE TABLE t WITH (HEAP) AS SELECT 4 AS n")
    lake.file("/p/own/up").symlink_to(lake.file("/p"))
    lake.file("/p/table").symlink_to(lake.table("t"))
    query = f"SELECT SUM(n) FROM {rowset('/p/**')}"
    assert lake.rows(query, "--mount", f"/p/far={outside}") == [(3,)]
    lake.file("/p/away").symlink_to(outside)
    assert "outside the lake" in failure(lake, query)


@pytest.mark.parametrize("crosses", [False, True])
def test_patterns_match_as_a_model_does(lake, crosses):
    chance = random.Random(3)
    folders, names = ["a", "ab", "b", "_a"], ["x.a", "ab.b", "ba", ".a"]
    paths = sorted(
        {
            "/".join([*chance.choices(folders, k=chance.randrange(3)), chance.choice(names)])
            for _ in range(60)
        }
    )
    for path in paths:
        lake.write(f"/in/{path}", path)
    steps = ["*", "a*", "*b", "*a*", "*.a", "a*b*"]
    script, expected = "CREATE TABLE t (path varchar(20), n int)", []
    for n in range(25):
        pattern = "/".join([chance.choice(steps), *chance.choices([*steps, "a"], k=n % 3)])
        script += (
            f" COPY INTO t (path 1, n DEFAULT {n} 2) FROM '/in/{pattern}'"
            if crosses
            else f" INSERT t SELECT *, {n} FROM OPENROWSET(BULK '/in/{pattern}')"
            " WITH (p varchar(20)) AS r"
        )
        model = re.escape(pattern).replace(r"\*", ".*" if crosses else "[^/]*")
        model += "(/.*)?" if crosses else "(/[^/]*)?"
        visible = (path for path in paths if not re.search("(^|/)[_.]", path))
        expected += [(path, n) for path in visible if re.fullmatch(model, path)]
    assert sorted(lake.rows(script + " SELECT * FROM t")) == sorted(expected)


def test_pruned_folders_are_not_listed(lake):
    lake.write("/in/1/a.csv", "5")
    lake.write("/in/2/a.csv", "6")
    lake.file("/in/2/trap.csv").symlink_to(lake.folder)
    query = "SELECT n FROM OPENROWSET(BULK '/in/*/*.csv') WITH (n int) AS r WHERE r.filepath(1) = "
    assert totals(lake, query + "1")["files_read"] == 1
    assert "outside the lake" in failure(lake, query + "2")


@pytest.mark.parametrize("limit", [1, 2])
def test_rejected_rows_are_kept(lake, limit):
    lake.write("/box/in/a.csv", "1,a\nx,b\n3\n4,d\n")
    lake.run(
        "sql",
        f"""CREATE TABLE t (n int, s char(1))
        COPY INTO t FROM 'https://shop.blob.core.windows.net/box/in'
        WITH (MAXERRORS = {limit}, ERRORFILE = '/bad')""",
        *("--now", "2026-05-03T08:30:00"),
        status=2 - limit,
    )
    reasons, rows = sorted(lake.file("/box/bad/_rejectedrows/20260503-083000").iterdir())
    assert rows.read_text() == "x,b\n3\n"
    assert [line.split("\t")[:3] for line in reasons.read_text().splitlines()] == [
        ["/box/in/a.csv", "2", "n"],
        ["/box/in/a.csv", "3", ""],
    ]
    assert lake.rows("SELECT COUNT(*) FROM t") == [(2 * (limit - 1),)]


def test_secrets_go_nowhere(lake):
    secret, url = "hush0hush", "https://shop.blob.core.windows.net/box"
    lake.write("/box/a.txt", "1")
    record = lake.folder / "stats.json"
    statements = {
        FORMATS: 0,
        "CREATE TABLE t (n int)": 0,
        f"CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'key', SECRET = '{secret}'": 0,
        f"CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'again', SECRET = '{secret}'": 1,
        f"CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = '{url}?sv=1&sig={secret}')": 0,
        f"CREATE EXTERNAL DATA SOURCE p WITH (LOCATION = 'oracle://me:{secret}@host')": 3,
        f"""CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = 'a.txt?sig={secret}',
            DATA_SOURCE = s, FILE_FORMAT = plain) SELECT * FROM e""": 0,
        f"COPY INTO t FROM '{url}/a.txt?sig={secret}'": 0,
        f"COPY INTO t FROM '{url}/none?sig={secret}'": 1,
        f"COPY INTO t FROM '/none' WITH (CREDENTIAL = (IDENTITY = 'key', SECRET = '{secret}'))": 1,
        f"CREATE VIEW v AS SELECT * FROM OPENROWSET(BULK '{url}/a.txt?sig={secret}') AS r": 0,
        "SELECT * FROM v": 0,
    }
    for statement, status in statements.items():
        done = lake.run("sql", statement, "--stats", record, status=status)
        assert secret not in done.stdout + done.stderr + record.read_text()
    for path in lake.path.rglob("*"):
        assert path.is_dir() or secret.encode() not in path.read_bytes(), path


def test_parquet_rejects_among_many_rows(lake):
    values = [n if n % 97 else 2**40 for n in range(20_000)]
    put(lake, "/p/a.parquet", {"v": values})
    good = [n for n in values if n < 2**31]
    load = "COPY INTO t FROM '/p' WITH (FILE_TYPE = 'PARQUET', MAXERRORS = {})".format
    lake.run("sql", "CREATE TABLE t (v int)")
    assert "107090" in failure(lake, load(len(values) - len(good) - 1))
    lake.run("sql", load(len(values) - len(good)))
    assert lake.rows("SELECT COUNT(*), SUM(v) FROM t") == [(len(good), sum(good))]
