"""delta-rs, Polars and Spark find in tarn's tables what the scripts put there."""

import operator
from dataclasses import replace

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from engines import remove_commits_before_checkpoint
from samples import SAMPLES, by_id, create, extract, numbered, padded

ODD_NAMES = ["a b", "a/b", "a=b", "100%", "%2F", "a+b", "x:y#z?", "[*]", "..", "naïve 湖", "'\"\\"]
PARTITION_SAMPLES = [
    replace(sample, texts=ODD_NAMES) if sample.type == "string" else sample
    for sample in SAMPLES
    if sample.type not in ("float", "double", "byte[]")
]


def for_each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.type)


def load_every_type(lake):
    columns = ", ".join(f"{s.column} {s.nullable_type}" for s in SAMPLES)
    rows = list(zip(range(10), *(padded(s.texts) for s in SAMPLES), strict=True))
    lake.usql(
        create("T", columns) + extract(lake, columns, rows) + "INSERT INTO T SELECT * FROM @rows;"
    )


def test_every_type_is_stored_as_a_lossless_delta_type(lake):
    load_every_type(lake)
    table = DeltaTable(lake.table("T"))
    schema = pa.schema(table.schema().to_arrow())
    assert {s.type: schema.field(s.column).type for s in SAMPLES} == {
        s.type: s.stored for s in SAMPLES
    }
    assert (table.protocol().min_reader_version, table.protocol().min_writer_version) == (1, 2)


def test_extremes_and_nulls_of_every_type(lake, reader):
    load_every_type(lake)
    found = reader.read(lake.table("T"))
    for sample in SAMPLES:
        assert by_id(found, sample.column) == numbered(padded(sample.values)), sample.type


def test_columns_that_refuse_nulls(lake, reader):
    columns = ", ".join(f"{s.column} {s.type}" for s in SAMPLES)
    rows = [[0, *(s.texts[0] for s in SAMPLES)], [1, *(s.texts[-1] for s in SAMPLES)]]
    lake.usql(
        create("T", columns) + extract(lake, columns, rows) + "INSERT INTO T SELECT * FROM @rows;"
    )
    found = reader.read(lake.table("T"))
    for s in SAMPLES:
        assert by_id(found, s.column) == numbered([s.values[0], s.values[-1]]), s.type


def test_many_pages_of_repeated_unique_and_missing_values(lake, reader):
    rows = [
        (id, f"kind {id % 7}", f"{id * 7919:x}" * (id % 9), None if id % 1000 < 400 else id * id)
        for id in range(400_000)
    ]
    columns = "kind string, code string, square long?"
    lake.usql(
        create("T", columns) + extract(lake, columns, rows) + "INSERT INTO T SELECT * FROM @rows;"
    )
    found = reader.read(lake.table("T")).sort_by("id").to_pydict()
    assert list(found.values()) == [list(column) for column in zip(*rows, strict=True)]


@for_each(PARTITION_SAMPLES)
def test_partition_values(lake, reader, sample):
    columns = f"{sample.column} {sample.type}"
    partitions = "".join(
        f"DECLARE @p{n} {sample.type} = {sample.literal(text)};ALTER TABLE T ADD PARTITION (@p{n});"
        for n, text in enumerate(sample.texts)
    )
    lake.usql(
        create("T", columns, partitioned_by=sample.column)
        + partitions
        + extract(lake, columns, list(enumerate(sample.texts)))
        + "INSERT INTO T ON INTEGRITY VIOLATION IGNORE SELECT * FROM @rows;"
    )
    assert by_id(reader.read(lake.table("T")), sample.column) == numbered(sample.values)


@for_each([sample for sample in SAMPLES if sample.type != "byte[]"])
def test_statistics_never_hide_a_row(lake, reader, sample):
    """Each value has its own file, beside a row that bounds must leave out: a NaN or a null."""
    unbounded = "NaN" if "NaN" in sample.texts else None
    columns = f"{sample.column} {sample.nullable_type}"
    texts = [text for text in sample.texts if text != "NaN"]
    lake.usql(create("T", columns))
    for id, text in enumerate(texts):
        rows = extract(lake, columns, [(id, text), (-1 - id, unbounded)])
        lake.usql(rows + "INSERT INTO T SELECT * FROM @rows;")
    for id, text in enumerate(texts):
        value = pa.scalar(sample.parse(text), sample.stored)
        found = reader.read(lake.table("T"), (sample.column, operator.eq, value))
        assert found["id"].to_pylist() == [id], text


def test_statistics_are_tight_enough_to_skip_files(lake):
    lake.usql(create("T", "name string"))
    lake.usql('INSERT INTO T VALUES (1, "ash"), (5, "elm"), (3, (string) null);')
    [file] = pa.table(DeltaTable(lake.table("T")).get_add_actions(flatten=True)).to_pylist()
    assert (file["num_records"], file["null_count.id"], file["null_count.name"]) == (3, 0, 1)
    assert (file["min.id"], file["max.id"]) == (1, 5)
    assert (file["min.name"], file["max.name"]) == ("ash", "elm")


def test_truncate(lake, reader):
    lake.usql(create("T", "name string") + 'INSERT INTO T VALUES (1, "ash");')
    lake.usql('TRUNCATE TABLE T; INSERT INTO T VALUES (2, "elm");')
    assert reader.read(lake.table("T")).to_pylist() == [{"id": 2, "name": "elm"}]
    lake.usql("TRUNCATE TABLE T;")
    assert reader.read(lake.table("T")).to_pydict() == {"id": [], "name": []}


def test_drop_and_create_in_one_job_is_one_more_version(lake, reader):
    lake.usql(create("T", "name string") + 'INSERT INTO T VALUES (1, "ash");')
    assert reader.read(lake.table("T")).to_pylist() == [{"id": 1, "name": "ash"}]
    version = DeltaTable(lake.table("T")).version()
    lake.usql("DROP TABLE T;" + create("T", "height double") + "INSERT INTO T VALUES (2, 7.5);")
    assert reader.read(lake.table("T")).to_pylist() == [{"id": 2, "height": 7.5}]
    assert DeltaTable(lake.table("T")).version() == version + 1


def test_drop_then_create_in_another_job(lake, reader):
    lake.usql(create("T", "name string") + 'INSERT INTO T VALUES (1, "ash");')
    lake.usql("DROP TABLE T;")
    lake.usql(create("T", "height double") + "INSERT INTO T VALUES (2, 7.5);")
    assert reader.read(lake.table("T")).to_pylist() == [{"id": 2, "height": 7.5}]


def test_a_checkpoint_stands_in_for_the_commits_before_it(lake, reader):
    table = lake.table("T")
    lake.usql(
        create("T", "side string", partitioned_by="side")
        + 'ALTER TABLE T ADD PARTITION ("left"), PARTITION ("right");'
        + 'INSERT INTO T PARTITION ("left") VALUES (-1);'
    )
    lake.usql('TRUNCATE TABLE T PARTITION ("left");')
    sides = []
    while not any(table.glob("_delta_log/*.checkpoint.parquet")):
        assert len(sides) < 200, "no checkpoint was written"
        sides.append(["left", "right"][len(sides) % 2])
        lake.usql(f'INSERT INTO T PARTITION ("{sides[-1]}") VALUES ({len(sides) - 1});')
    assert remove_commits_before_checkpoint(table) > 0
    lake.usql(f'INSERT INTO T PARTITION ("left") VALUES ({len(sides)});')
    expected = numbered([*sides, "left"])
    assert by_id(reader.read(table), "side") == expected
    assert lake.rows("SELECT id, side FROM T ORDER BY id") == expected
