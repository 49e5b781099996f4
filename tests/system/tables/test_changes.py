"""Random UPDATE, DELETE and MERGE statements against a model, and the files that they leave."""

import json
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake

LAYOUTS = [
    "DISTRIBUTION = HASH(k)",
    "DISTRIBUTION = HASH(a), CLUSTERED INDEX (k), PARTITION (a RANGE RIGHT FOR VALUES (3, 6))",
    "DISTRIBUTION = ROUND_ROBIN, HEAP",
    "DISTRIBUTION = REPLICATE",
]
COLUMNS = "k int NOT NULL, a int, s varchar(40)"


def sql(lake, text, *options):
    script = lake.folder / "changes.sql"
    script.write_text(text)
    return lake.run("run", script, *options).stdout


def delta_rows(lake, columns):
    """delta-rs's query engine reads deletion vectors, which its Arrow reader does not."""
    query = QueryBuilder().register("t", DeltaTable(lake.table("t")))
    found = pa.table(query.execute(f"SELECT {columns} FROM t").read_all())
    return [tuple(row.values()) for row in found.to_pylist()]


def spell(rows):
    return ", ".join(f"({k}, {a!r}, {s!r})".replace("None", "NULL") for k, a, s in rows)


def random_rows(rng, count):
    return [
        (k, rng.choice([None, *range(9)]), rng.choice([None, "", "x", f"a longer text, no. {k}"]))
        for k in rng.sample(range(80), count)
    ]


def random_merge(rng, rows):
    source = {row[0]: row for row in random_rows(rng, rng.randint(1, 12))}
    doomed, inserts, purged = rng.randrange(9), rng.random() < 0.8, rng.choice([None, 1, 5])
    text = (
        f"MERGE t USING (SELECT k, CAST(a AS int), CAST(s AS varchar(40)) FROM (VALUES "
        f"{spell(source.values())}, (-1, 0, '')) v (k, a, s) WHERE k >= 0) n (k, a, s) ON t.k = n.k"
        f" WHEN MATCHED AND n.a = {doomed} THEN DELETE WHEN MATCHED THEN UPDATE SET s = n.s"
        + " WHEN NOT MATCHED THEN INSERT VALUES (k, a, s)" * inserts
        + f" WHEN NOT MATCHED BY SOURCE AND a = {purged} THEN DELETE" * bool(purged)
    )
    known = {k for k, _, _ in rows}
    new = [row for k, row in source.items() if inserts and k not in known]
    updated = [(k, a, source[k][2]) for k, a, _ in rows if k in source and source[k][1] != doomed]
    kept = [row for row in rows if row[0] not in source and not (purged and row[1] == purged)]
    return text, kept + updated + new, len(rows) - len(kept) + len(new)


def random_change(rng, rows):
    """A statement, the rows after it, and the number that it affects."""
    step = rng.randint(2, 9)
    test, hit = f"k % {step} = 1", [row for row in rows if row[0] % step == 1]
    kept = [row for row in rows if row[0] % step != 1]
    match rng.randrange(6):
        case 0:
            return f"DELETE t WHERE {test}", kept, len(hit)
        case 1:
            moved = [(k + 1, k % 9, s) for k, _, s in hit]
            return f"UPDATE t SET k += 1, a = k % 9 WHERE {test}", kept + moved, len(hit)
        case 2:
            text = f"UPDATE t SET s = CAST(a AS varchar) FROM (VALUES (1), (2)) v (n) WHERE {test}"
            return text, kept + [(k, a, a if a is None else str(a)) for k, a, _ in hit], len(hit)
        case 3:
            new = random_rows(rng, 10)
            return f"INSERT t VALUES {spell(new)}", rows + new, len(new)
    return random_merge(rng, rows)


@pytest.mark.parametrize("masks", ["OFF", "ON"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_changes_match_a_model(lake, layout, masks):
    rng = random.Random(layout + masks)
    rows = random_rows(rng, 50)
    sql(
        lake,
        f"CREATE TABLE t ({COLUMNS}) WITH ({layout}, DELETION_VECTORS = {masks});"
        f"INSERT t VALUES {spell(rows)};",
    )
    for _ in range(2):
        script = ""
        for _ in range(8):
            text, rows, count = random_change(rng, rows)
            script += f"{text};\nIF @@ROWCOUNT <> {count} THROW 50000, 'wrong count', 1;\n"
        sql(lake, script)
        expected = sorted(rows, key=repr)
        assert sorted(lake.rows("SELECT * FROM t"), key=repr) == expected
        assert sorted(delta_rows(lake, "k, a, s"), key=repr) == expected


def live_files(lake):
    """The `add` actions of the table's latest version."""
    files = {}
    for commit in sorted(lake.table("t").glob("_delta_log/*.json")):
        actions = [json.loads(line) for line in commit.read_text().splitlines()]
        for gone in (action["remove"] for action in actions if "remove" in action):
            del files[gone["path"]]
        files |= {action["add"]["path"]: action["add"] for action in actions if "add" in action}
    return list(files.values())


def check_statistics(lake, add):
    data, stats = pq.read_table(lake.table("t") / add["path"]), json.loads(add["stats"])
    assert stats["numRecords"] == len(data)
    for name in data.column_names:
        assert stats["nullCount"][name] == data[name].null_count
    for name in ("k", "few", "text", "real"):
        bounds = pc.min_max(data[name]).as_py()
        assert (stats["minValues"][name], stats["maxValues"][name]) == tuple(bounds.values())


def mixed_rows(count):
    rng = random.Random(3)
    return {
        k: (
            k,
            rng.choice([None, "red", "green"]) if k else "zzz, only once",
            f"{rng.getrandbits(60):x}" if k % 7 else None,
            rng.choice([None, True, False]),
            rng.randrange(1 << 20) + 0.5,
            Decimal(rng.getrandbits(70)).scaleb(-2),
        )
        for k in range(count)
    }


@pytest.mark.parametrize("masks", ["OFF", "ON"])
def test_large_files_keep_their_buckets_order_and_statistics(lake, masks):
    rows = mixed_rows(60_000)
    names = ["k", "few", "text", "flag", "real", "wide"]
    types = [pa.int32(), pa.string(), pa.string(), pa.bool_(), pa.float64(), pa.decimal128(30, 2)]
    columns = [
        pa.array(*pair) for pair in zip(zip(*rows.values(), strict=True), types, strict=True)
    ]
    write_deltalake(lake.table("seed"), pa.table(columns, names))
    # Little memory makes many row groups, of which the first change touches only one.
    sql(
        lake,
        f"CREATE TABLE t WITH (DISTRIBUTION = HASH(k), CLUSTERED INDEX (k),"
        f" DELETION_VECTORS = {masks}) AS SELECT * FROM seed",
        *("--memory", "100MB"),
    )
    sql(
        lake,
        "DELETE t WHERE k = 0; DELETE t WHERE k % 50 = 1;"
        "UPDATE t SET few = 'blue', text = few, flag = NULL, real = real WHERE k % 40 = 2;",
    )
    rows = {
        k: (k, "blue", row[1], None, *row[4:]) if k % 40 == 2 else row
        for k, row in rows.items()
        if k and k % 50 != 1
    }
    assert sorted(delta_rows(lake, "*")) == list(rows.values())
    assert sorted(lake.rows("SELECT k, few, text FROM t")) == [row[:3] for row in rows.values()]
    keys = range(0, 60_000, 7501)
    found = lake.rows(f"SELECT k FROM t WHERE k IN {tuple(keys)} ORDER BY k")
    assert found == [(k,) for k in keys if k in rows]
    for add in live_files(lake):
        check_statistics(lake, add)
        stored = pq.read_table(lake.table("t") / add["path"])["k"].to_pylist()
        assert sum(a > b for a, b in zip(stored, stored[1:], strict=False)) < 60


def test_another_engines_table_takes_changes(lake):
    data = pa.table({"k": range(3000), "part": [f"p{k % 3}" for k in range(3000)]})
    write_deltalake(lake.table("t"), data, partition_by=["part"])
    sql(lake, "DELETE t WHERE part = 'p0' OR k > 2000; UPDATE t SET part = 'new' WHERE k = 1")
    expected = [(k, f"p{k % 3}" if k > 1 else "new") for k in range(2001) if k % 3]
    assert sorted(delta_rows(lake, "k, part")) == expected


def test_new_values_that_outgrow_the_memory_reach_their_rows(lake):
    write_deltalake(lake.table("seed"), pa.table({"k": range(50_000)}))
    sql(
        lake,
        "CREATE TABLE t WITH (DISTRIBUTION = HASH(k)) AS SELECT k, k % 5 AS a FROM seed;"
        "ALTER TABLE t ADD s varchar(2000);"
        "MERGE t USING seed ON t.k = seed.k WHEN MATCHED AND a = 0 THEN DELETE "
        "WHEN MATCHED AND a > 1 THEN UPDATE SET s = CONCAT(REPLICATE('x', 1200), t.k);",
        *("--memory", "100MB"),
    )
    expected = [(k, k % 5, str(k) if k % 5 > 1 else None) for k in range(50_000) if k % 5]
    assert sorted(delta_rows(lake, "k, a, ltrim(s, 'x')")) == expected


def test_small_files_are_merged_as_inserts_go_on(lake):
    sql(
        lake,
        "CREATE TABLE t (k int) WITH (PARTITION (k RANGE FOR VALUES (0))); DECLARE @k int = 0;"
        "WHILE @k < 40 BEGIN SET @k += 1; INSERT t VALUES (@k), (-@k); END",
    )
    assert len(live_files(lake)) < 20
    assert sorted(delta_rows(lake, "k")) == [(k,) for k in range(-40, 41) if k]
    assert lake.rows("SELECT COUNT(*) FROM t WHERE k > 0") == [(40,)]
