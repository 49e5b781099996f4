"""What tarn adds to a Delta log stays as docs/lake.md gives it, so that old lakes still open."""

import json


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
