"""Renames, partition switches and deletion vectors mean the same to tarn and to other engines."""

import json

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from engines import remove_commits_before_checkpoint

RANGES = "PARTITION (id RANGE RIGHT FOR VALUES (10))"


def filled(name, ids, options=RANGES):
    rows = ", ".join(f"({id})" for id in ids)
    return f"CREATE TABLE {name} (id int) WITH ({options}); INSERT INTO {name} VALUES {rows};"


def ids_in(rows):
    return sorted(rows["id"].to_pylist())


def ids_by_tarn(lake, name):
    return [id for (id,) in lake.rows(f"SELECT id FROM {name} ORDER BY id")]


@pytest.fixture(params=["delta_rs", pytest.param("spark", marks=pytest.mark.spark)])
def read_masked(request):
    """delta-rs applies deletion vectors only in its SQL reader."""
    if request.param == "spark":
        return request.getfixturevalue("spark").read
    return lambda table: pa.table(
        QueryBuilder().register("t", DeltaTable(table)).execute("SELECT * FROM t").read_all()
    )


def test_a_swap_of_names(lake, reader):
    lake.run("sql", filled("Live", [1, 11]) + filled("Fresh", [2, 12]))
    handle = DeltaTable(lake.table("Live"))
    lake.run("sql", "BEGIN TRAN; RENAME OBJECT Live TO Old; RENAME OBJECT Fresh TO Live; COMMIT")
    assert ids_in(reader.read(lake.table("Live"))) == [2, 12]
    assert ids_in(reader.read(lake.table("Old"))) == [1, 11]
    handle.update_incremental()
    assert ids_in(handle.to_pyarrow_dataset().to_table()) == [2, 12]


def test_a_switched_partition_survives_a_vacuum_of_its_source(lake, reader):
    lake.run("sql", filled("Stage", [2, 12]) + filled("Fact", [1, 11]))
    lake.run(
        "sql",
        "ALTER TABLE Stage SWITCH PARTITION 2 TO Fact PARTITION 2 WITH (TRUNCATE_TARGET = ON)",
    )
    assert DeltaTable(lake.table("Stage")).vacuum(
        0, dry_run=False, enforce_retention_duration=False
    )
    assert ids_in(reader.read(lake.table("Fact"))) == [1, 12]
    assert ids_in(reader.read(lake.table("Stage"))) == [2]


def test_another_engines_table_keeps_its_rules_through_a_rename(lake):
    rows = pa.table({"id": [1, 2], "side": ["a b", "c/d"]})
    write_deltalake(lake.table("A"), rows, partition_by="side")
    DeltaTable(lake.table("A")).alter.add_constraint({"positive": "id > 0"})
    lake.run("sql", "RENAME OBJECT A TO B")
    table = DeltaTable(lake.table("B"))
    assert table.to_pyarrow_dataset().to_table().sort_by("id").to_pydict() == rows.to_pydict()
    assert table.protocol().min_writer_version == 3
    assert "checkConstraints" in lake.run("sql", "INSERT INTO B VALUES (0, 'e')", status=3).stderr


def test_masked_rows_through_a_checkpoint_and_a_rename(lake, read_masked):
    lake.run("sql", filled("T", range(1000), f"{RANGES}, DELETION_VECTORS = ON"))
    lake.run("sql", "".join(f"DELETE FROM T WHERE id % 100 = {n};" for n in range(1, 11)))
    assert len(list(lake.table("T").glob("deletion_vector_*.bin"))) >= 2
    assert remove_commits_before_checkpoint(lake.table("T")) > 0
    expected = [id for id in range(1000) if not 1 <= id % 100 <= 10]
    assert ids_in(read_masked(lake.table("T"))) == ids_by_tarn(lake, "T") == expected
    lake.run("sql", "RENAME OBJECT T TO U")
    assert ids_in(read_masked(lake.table("U"))) == ids_by_tarn(lake, "U") == expected


def test_an_inline_vector_and_a_damaged_one(lake):
    lake.run("sql", filled("T", range(100), "CLUSTERED INDEX (id), DELETION_VECTORS = ON"))
    lake.run("sql", "DELETE FROM T WHERE id = 0")
    [vectors] = lake.table("T").glob("deletion_vector_*.bin")
    vectors.write_bytes(vectors.read_bytes()[:-5] + bytes(5))
    assert "deletion vector" in lake.run("sql", "SELECT id FROM T", status=1).stderr

    commit = max(lake.table("T").glob("_delta_log/*.json"))
    actions = [json.loads(line) for line in commit.read_text().splitlines()]
    # Rows 3 and 7, in Roaring's portable form and Z85.
    inline = {
        "pathOrInlineDv": "^Bg9^0rr910000000000iXQKl0rr91000315c8Xg0@@Ma",
        "sizeInBytes": 36,
        "cardinality": 2,
    }
    actions[-1]["add"]["deletionVector"] = {"storageType": "i", **inline}
    commit.write_text("".join(json.dumps(action) + "\n" for action in actions))
    assert ids_by_tarn(lake, "T") == [id for id in range(100) if id not in (3, 7)]


@pytest.mark.spark
def test_taking_turns_with_sparks_deletion_vectors(lake, spark):
    table = lake.table("T")
    spark.append(table, pa.table({"id": pa.array(range(200_000), pa.int32())}))
    spark.session.sql(
        f"ALTER TABLE delta.`{table}` SET TBLPROPERTIES (delta.enableDeletionVectors = true)"
    )
    spark.delete(table, "id % 50 = 0 OR id BETWEEN 70000 AND 71000")
    spark.checkpoint(table)
    assert any(table.glob("**/deletion_vector_*.bin")) and remove_commits_before_checkpoint(table)
    expected = [id for id in range(200_000) if id % 50 and not 70_000 <= id <= 71_000]
    assert ids_by_tarn(lake, "T") == expected
    lake.run("sql", "DELETE FROM T WHERE id = 1")
    spark.delete(table, "id = 2")
    assert ids_in(spark.read(table)) == ids_by_tarn(lake, "T") == expected[2:]
