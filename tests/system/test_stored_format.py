"""What tarn adds to a Delta log stays as docs/lake.md gives it, so that old lakes still open."""

import json
import uuid

import pyarrow as pa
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
    assert (record["format"], record["nextId"]) == (2, stored["id"] + 1)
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
