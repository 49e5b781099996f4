"""What tarn adds to a Delta log stays as docs/format.md gives it, so that old lakes still open."""

import json
import tarfile
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake


def first_commit(lake, name):
    lines = (lake.table(name) / "_delta_log" / f"{0:020}.json").read_text().splitlines()
    return {kind: body for line in lines for kind, body in json.loads(line).items()}


def test_declared_types(lake):
    types = ["byte", "ushort", "uint", "ulong", "char", "Guid"]
    lake.usql(f"CREATE TABLE T ({', '.join(f'a_{type} {type}' for type in types)});")
    fields = json.loads(first_commit(lake, "T")["metaData"]["schemaString"])["fields"]
    assert [field["metadata"] for field in fields] == [{"tarn.type": type} for type in types]


def test_layout_properties_and_tags(lake):
    lake.usql("""
    CREATE TABLE T (n int, day int,
                    INDEX i CLUSTERED (n DESC) PARTITIONED BY (day) DISTRIBUTED BY DIRECT HASH (n));
    ALTER TABLE T ADD PARTITION (7), PARTITION (8);
    INSERT INTO T PARTITION (7) VALUES (1), (2), (4);
    """)
    commit = first_commit(lake, "T")
    properties = commit["metaData"]["configuration"]
    assert 0 < int(properties.pop("tarn.id")) < 2**30
    properties.pop("tarn.modified", None)  # There if the ALTER came in a later millisecond.
    assert {key: json.loads(text) for key, text in properties.items()} == {
        "tarn.layout": {
            "index": "i",
            "clustered": [{"column": "n", "descending": True}],
            "distribution": "direct hash",
            "key": [{"column": "n", "descending": False}],
            "into": 0,
        },
        "tarn.buckets": {"count": 2, "boundaries": []},
        "tarn.partitions": [["7"], ["8"]],
    }
    tags = commit["add"]["tags"]
    assert tags["tarn.buckets"] == "0:0:2,1:2:1"
    assert tags["tarn.layout"] == "5d40417995b1ad16"


def test_identity_and_ranges(lake):
    lake.run(
        "sql",
        """
    BEGIN TRAN
    CREATE TABLE T (id int IDENTITY(10, 5), n int) WITH (PARTITION (n RANGE RIGHT FOR VALUES (3)))
    INSERT INTO T VALUES (4), (5)
    COMMIT""",
    )
    commit = first_commit(lake, "T")
    properties = commit["metaData"]["configuration"]
    [id, _] = json.loads(commit["metaData"]["schemaString"])["fields"]
    assert id["metadata"]["tarn.identity"] == [10, 5]
    assert commit["txn"] == {"appId": "tarn.identity", "version": 2}
    assert uuid.UUID(properties["tarn.series"])
    assert json.loads(properties["tarn.ranges"]) == {
        "column": "n",
        "right": True,
        "boundaries": ["3"],
    }
    assert json.loads(commit["add"]["tags"]["tarn.range"])["low"] == "3"
    assert lake.rows("SELECT OBJECT_ID('T') AS id") == [(int(properties["tarn.id"]),)]


def test_a_definition_is_a_file(lake):
    text = "CREATE VIEW [a b] AS SELECT 1 AS n"
    lake.run("sql", text)
    stored = json.loads(lake.table("a%20b@view.json").read_text())
    assert stored["text"] == text and stored["created"] == stored["modified"] > 0
    assert lake.rows("SELECT OBJECT_ID('[a b]') AS id") == [(stored["id"],)]
    record = json.loads(lake.file(f"_tarn/log/{1:020}.json").read_text())
    assert (record["format"], record["nextId"]) == (3, stored["id"] + 1)
    assert [step["kind"] for step in record["steps"]] == ["define"]


def test_a_lake_of_format_1_opens(lake):
    record = {
        "format": 1,
        "job": "j",
        "undoes": False,
        "namespaces": {"d": {"dbo": True}},
        "steps": [],
    }
    lake.write(f"_tarn/log/{1:020}.json", json.dumps(record))
    write_deltalake(lake.table("Old", "d"), pa.table({"n": [1]}))
    [(id,)] = lake.rows("SELECT OBJECT_ID('d.dbo.Old') AS id")
    assert 2**30 <= id < 2**31
    lake.run("sql", "USE d RENAME OBJECT Old TO New")
    assert lake.rows("SELECT n, OBJECT_ID('d.dbo.New') AS id FROM d.dbo.New") == [(1, id)]


def unpack(lake, number):
    """A lake that was made from the scripts beside it when its format was new, and never again."""
    with tarfile.open(Path(__file__).parent / f"stored/format-{number}.tar.gz") as archive:
        archive.extractall(lake.path, filter="data")
    return lake


@pytest.fixture
def stored(lake):
    return unpack(lake, 2)


def results(lake, script):
    printed = lake.run("sql", script, "--format", "json").stdout
    decoder = json.JSONDecoder(
        parse_float=Decimal, object_pairs_hook=lambda pairs: tuple(value for _, value in pairs)
    )
    found = []
    while printed := printed.lstrip():
        rows, end = decoder.raw_decode(printed)
        found.append(rows)
        printed = printed[end:]
    return found


def check_answers(lake, answers):
    assert dict(zip(answers, results(lake, ";\n".join(answers)), strict=True)) == answers


def test_the_stored_lake_reads(stored):
    stored.run("verify")
    check_answers(
        stored,
        {
            "SELECT name FROM sys.databases ORDER BY name": [("Bare",), ("Logs",), ("master",)],
            "SELECT * FROM [my schema].[a/b.c] WHERE [the text] <> 'X'": [("x",)],
            """SELECT COUNT(*) FROM types WHERE a = 1 AND b = 200 AND c = -3 AND d = 4 AND e = 5
            AND f = 6.25 AND g = 7.5 AND h = 1.5 AND i = 2.25 AND j = '2026-05-03'
            AND k = '08:30:00.125' AND l = '2026-05-03 08:30' AND m = l
            AND n = '2026-05-03 08:30:00.000001' AND o = '2026-05-03 06:30:00 +00:00'
            AND DATEPART(tzoffset, o) = 120 AND p = 'ab' AND q = N'snow ☃' AND r = 0x0102
            AND s = '0F8FAD5B-D9CB-469F-A165-70867728950E'""": [(1,)],
            "SELECT id, amount FROM sales WHERE shop = 'B' AND day >= 10": [(15, 1)],
            "SELECT n, dbo.twice(n) FROM total": [(45, 90)],
            "SELECT n FROM above(1) ORDER BY n": [(3,), (4,)],
            "SELECT COUNT(*) FROM masked FOR VERSION AS OF 1": [(4,)],
            "SELECT id FROM CHANGETABLE(CHANGES tracked, 0) c ORDER BY id": [(1,), (2,)],
            "SELECT SUM(n) FROM checkpointed": [(66,)],
            "SELECT n FROM renamed": [(8,)],
            "SELECT name FROM arrivals ORDER BY id": [("a",), ("b",)],
            "SELECT name FROM sys.database_scoped_credentials": [("login",)],
            "SELECT COUNT(*) FROM sys.database_principals WHERE name = 'reader'": [(1,)],
            "SELECT id FROM orders_parked": [(2,)],
        },
    )
    totals = stored.usql("""
    USE DATABASE Logs; USE SCHEMA Empty; IMPORT PACKAGE dbo.Constants() AS K;
    @types = SELECT flag && tiny == -1 && octet == 200 && small == -2 && word == 60000
        && count == 4000000000u && big == -5 && huge == 18000000000000000000ul && single == 1.5f
        && real == 2.25 && money == 12.5m && letter == 'é' && text == "snow ☃" && bytes[1] == 2
        && time == new DateTime(2026, 5, 3, 8, 30, 0) && id.ToString().EndsWith("950e")
        && maybe == null && list[1] == 2 && map["a"] == 1 ? 100 : 0 AS n FROM dbo.Types;
    @all = SELECT n FROM @types
        UNION ALL SELECT n FROM dbo.Hits WHERE user == "ann" AND day == 2
        UNION ALL SELECT n FROM dbo.Spread WHERE n == 5
        UNION ALL SELECT n FROM dbo.Direct WHERE n == 3
        UNION ALL SELECT n FROM dbo.Plus(K.@seven) AS p;
    OUTPUT @all TO "/n.csv" ORDER BY n USING Outputters.Csv();""")
    assert stored.file("n.csv").read_text().split() == ["3", "4", "5", "8", "100"]
    assert totals["buckets_read"] == 2 + 1 + 1 + 1


def test_the_stored_lake_takes_changes(stored):
    stored.usql("""Logs.dbo.AddOne();
        INSERT INTO Logs.dbo.Hits (user, n) PARTITION (3) VALUES ("ann", 6);""")
    stored.write("/in/second.csv", "3,c\n")
    people, orders = results(
        stored,
        """INSERT INTO sales (shop, day) VALUES ('d', 12); DELETE FROM masked WHERE n = 3;
        DELETE FROM tracked WHERE id = 1; EXEC nightly""",
    )
    assert (people, orders) == ([(1, 0, 0, 0, 0, 0)], [(1, 0, 0, 0, 0, 0)])
    stored.run("restore", "gone")
    stored.run("optimize", "checkpointed")
    stored.run("vacuum", "--retain-hours", "0")
    stored.run("verify")
    check_answers(
        stored,
        {
            "SELECT MAX(id) FROM sales": [(25,)],
            "SELECT SUM(n) FROM masked": [(5,)],
            "SELECT SUM(n) FROM checkpointed": [(66,)],
            "SELECT SUM(n) FROM Logs.dbo.Direct": [(10,)],
            "SELECT SUM(n) FROM Logs.dbo.Hits WHERE [user] = 'ann'": [(11,)],
            "SELECT n FROM gone": [(7,)],
            "SELECT id, person FROM orders ORDER BY id": [(1, 1), (2, 3)],
            "SELECT SYS_CHANGE_OPERATION FROM CHANGETABLE(CHANGES tracked, 0) c ORDER BY id": [
                ("D",),
                ("I",),
            ],
        },
    )


def test_guids_of_format_2_meet_those_of_today(stored):
    stored.run(
        "sql",
        """CREATE TABLE today (s uniqueidentifier, n int) WITH (DISTRIBUTION = HASH(s));
        INSERT INTO today SELECT s, 1 FROM types;
        MERGE today USING types ON today.s = types.s WHEN MATCHED THEN UPDATE SET n = 2""",
    )
    guid = "'0f8fad5b-d9cb-469f-A165-70867728950E'"
    assert stored.rows(f"SELECT n FROM today WHERE s = {guid}") == [(2,)]


def test_what_format_3_adds(lake):
    unpack(lake, 3).run("verify")
    lake.run("restore", "gone")
    lake.run("sql", "INSERT INTO keyed VALUES ('abcdef01-0000-4000-8000-00000000000a', 3)")
    lake.run("vacuum", "--retain-hours", "0")
    check_answers(
        lake,
        {
            "SELECT SUM(n) FROM keyed WHERE g = 'ABCDEF01-0000-4000-8000-00000000000a'": [(14,)],
            "SELECT * FROM sheet": [("Leeds", 1)],
            "SELECT n FROM gone": [(7,)],
        },
    )


@pytest.mark.parametrize(
    "command",
    [
        ["sql", "SELECT * FROM renamed"],
        ["sql", "CREATE TABLE T (n int)"],
        ["history", "renamed"],
        ["restore", "gone"],
        ["optimize", "checkpointed"],
        ["vacuum", "--retain-hours", "0"],
        ["verify"],
    ],
)
def test_a_lake_of_a_newer_format_is_refused(stored, command):
    last = max(stored.file("_tarn/log").glob("*.json"))
    last.write_text(json.dumps({**json.loads(last.read_text()), "format": 1000}))
    before = set(stored.file("catalog").rglob("*"))
    assert "the lake has format 1000" in stored.run(*command, status=3).stderr
    assert set(stored.file("catalog").rglob("*")) == before
