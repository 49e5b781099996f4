"""A Delta table that another engine writes or changes in the catalog's folder is a table too."""

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from engines import remove_commits_before_checkpoint
from samples import SAMPLES, by_id, create, numbered, padded, read_with_tarn

# The types that Delta has too.
SHARED = {
    sample.type: sample
    for sample in SAMPLES
    if sample.type not in ("byte", "ushort", "uint", "ulong", "char", "Guid")
}


def rows_of(ids, **columns):
    return pa.table({"id": pa.array(ids, pa.int32()), **columns})


def trees(ids):
    return rows_of(ids, name=[f"tree {id}" for id in ids])


def test_extremes_and_nulls_of_every_type(lake, writer):
    columns = {s.column: pa.array(padded(s.values), s.stored) for s in SHARED.values()}
    writer.append(lake.table("T"), rows_of(range(10), **columns))
    for sample in SHARED.values():
        assert read_with_tarn(lake, "T", sample) == numbered(padded(sample.values)), sample.type


def test_partitions_with_odd_and_null_values(lake, writer):
    names = ["a b", "a/b", "a=b", "100%", "%2F", "[*]", "naïve 湖", None]
    sample = SHARED["string"]
    writer.append(lake.table("T"), rows_of(range(8), a_string=names), partition_by="a_string")
    assert read_with_tarn(lake, "T", sample) == numbered(names)
    assert read_with_tarn(lake, "T", sample, 'WHERE a_string == "%2F"') == [(4, "%2F")]
    assert read_with_tarn(lake, "T", sample, "WHERE a_string == null") == [(7, None)]


def test_rounded_statistics_never_hide_a_row(lake, writer):
    """Other writers cut times to milliseconds and strings short, and round decimals."""
    texts = {
        "DateTime": "2024-03-10T02:30:00.000501",
        "decimal": "12345678901.000000000000000001",
        "string": "x" * 300 + "b",
    }
    samples = [(SHARED[type], text) for type, text in texts.items()]
    columns = {s.column: pa.array([s.parse(text)], s.stored) for s, text in samples}
    writer.append(lake.table("T"), rows_of([0], **columns))
    for sample, text in samples:
        where = f"WHERE {sample.column} == {sample.literal(text)}"
        assert read_with_tarn(lake, "T", sample, where) == [(0, sample.parse(text))]


def test_a_checkpoint_stands_in_for_the_commits_before_it(lake, writer):
    table = lake.table("T")
    writer.append(table, trees([1, 2]))
    writer.append(table, trees([3]))
    writer.delete(table, "id = 2")
    writer.checkpoint(table)
    writer.append(table, trees([4]))
    assert remove_commits_before_checkpoint(table) == 2
    assert lake.rows("SELECT id FROM T ORDER BY id") == [(1,), (3,), (4,)]


def test_taking_turns_on_a_hashed_table(lake, writer):
    """The other engine's files carry no bucket tags, so each may hold any key."""
    table = lake.table("T")

    def require_rows(ids):
        expected = [(id, f"tree {id}") for id in ids]
        assert lake.rows("SELECT id, name FROM T ORDER BY id") == expected
        assert by_id(writer.read(table), "name") == expected
        for id, name in expected:
            assert lake.rows(f"SELECT name FROM T WHERE id = {id}") == [(name,)]

    lake.usql(create("T", "name string") + 'INSERT INTO T VALUES (1, "tree 1"), (2, "tree 2");')
    writer.append(table, trees([3, 4, 5, 6]))
    require_rows([1, 2, 3, 4, 5, 6])
    writer.delete(table, "id = 2")
    lake.usql('INSERT INTO T VALUES (7, "tree 7");')
    require_rows([1, 3, 4, 5, 6, 7])
    writer.compact(table)
    require_rows([1, 3, 4, 5, 6, 7])
    lake.usql('TRUNCATE TABLE T; INSERT INTO T VALUES (8, "tree 8");')
    require_rows([8])


def test_a_checkpoint_with_typed_statistics(lake):
    """Neither an infinity nor a 31-digit integer is a number to every JSON parser."""
    table = lake.table("T")
    rows = rows_of([1], real=[float("inf")], wide=pa.array([10**30], pa.decimal128(38, 0)))
    write_deltalake(table, rows, configuration={"delta.checkpoint.writeStatsAsStruct": "true"})
    write_deltalake(table, rows, mode="append")
    DeltaTable(table).create_checkpoint()
    assert remove_commits_before_checkpoint(table) == 1
    assert lake.rows("SELECT id, wide FROM T") == [(1, 10**30)] * 2


def test_a_merge_a_new_column_and_a_vacuum(lake):
    table = lake.table("T")
    lake.usql(create("T", "name string") + 'INSERT INTO T VALUES (1, "ash"), (2, "elm");')
    merge = DeltaTable(table).merge(trees([2, 3]), "old.id = new.id", "new", "old")
    merge.when_matched_update_all().when_not_matched_insert_all().execute()
    write_deltalake(table, rows_of([4], name=["yew"], age=[9]), mode="append", schema_mode="merge")
    assert DeltaTable(table).vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert lake.rows("SELECT name FROM T WHERE age IS NULL ORDER BY id") == [
        ("ash",),
        ("tree 2",),
        ("tree 3",),
    ]
