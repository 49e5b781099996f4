"""After other engines change a table, answers stay right and optimize restores its layout."""

import json

import pyarrow as pa
import pytest
from deltalake import DeltaTable

SCHEMA = pa.schema({"k": pa.int32(), "day": pa.int32(), "n": pa.int32()})


class Sales:
    def __init__(self, lake):
        self.lake, self.path = lake, lake.table("T")
        self.rows = {k: (k, k % 30, k) for k in range(600)}
        lake.run(
            "sql",
            f"""CREATE TABLE T (k int, day int, n int) WITH (DISTRIBUTION = HASH(k),
                CLUSTERED INDEX (n DESC), PARTITION (day RANGE RIGHT FOR VALUES (10, 20)));
            INSERT INTO T VALUES {", ".join(map(str, self.rows.values()))}""",
        )

    def change(self, keys):
        new = {k: (k, k % 30, -k) for k in keys}
        self.rows |= new
        return pa.table(list(zip(*new.values(), strict=True)), schema=SCHEMA)

    def rows_read_for_a_key(self):
        assert sorted(self.lake.rows("SELECT * FROM T")) == sorted(self.rows.values())
        stats = self.lake.folder / "stats.json"
        assert self.lake.rows("SELECT * FROM T WHERE k = 305", "--stats", stats) == [self.rows[305]]
        self.lake.run("verify")
        return json.loads(stats.read_text())["totals"]["rows_read"]

    def check_optimize(self, reader):
        assert self.rows_read_for_a_key() > 100
        self.lake.run("optimize", "T")
        self.lake.run("vacuum", "--retain-hours", "0")
        assert self.rows_read_for_a_key() < 30
        assert len(list(self.path.glob("*.parquet"))) == 3
        commit = max(self.path.glob("_delta_log/*.json")).read_text()
        assert '"dataChange":false' in commit and '"dataChange":true' not in commit
        theirs = [tuple(row.values()) for row in reader.read(self.path).to_pylist()]
        assert sorted(theirs) == sorted(self.rows.values())


@pytest.mark.parametrize("action", ["append", "merge", "compact", "vacuum"])
def test_after_delta_rs(lake, delta_rs, action):
    sales = Sales(lake)
    if action == "merge":
        merge = DeltaTable(sales.path).merge(sales.change(range(300, 700)), "s.k = t.k", "s", "t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()
    else:
        delta_rs.append(sales.path, sales.change(range(-200, 0)))
        delta_rs.append(sales.path, sales.change([*range(600, 800), -201]))
    if action in ("compact", "vacuum"):
        delta_rs.compact(sales.path)
    if action == "vacuum":
        assert DeltaTable(sales.path).vacuum(0, False, enforce_retention_duration=False)
        assert "vacuumed" in lake.run("restore", "T", "--version", "1", status=1).stderr
    sales.check_optimize(delta_rs)


def test_another_engines_table_is_restored_and_optimized(lake, delta_rs):
    table = lake.table("T")
    for n in range(4):
        delta_rs.append(table, pa.table({"day": [1, 2], "n": [n, n]}), partition_by="day")
    lake.run("restore", "T", "--version", "2")
    lake.run("optimize", "T")
    lake.run("vacuum", "--retain-hours", "0")
    assert sorted(delta_rs.read(table)["n"].to_pylist()) == [0, 0, 1, 1, 2, 2]
    assert len(list(table.glob("day=*/*"))) == 2
    history = json.loads(lake.run("history", "T", "--format", "json").stdout)
    assert [row["row_change"] for row in history] == [0, -2, 2, 2, 2, 2]
    assert history[-1]["engine"].startswith("delta-rs")


@pytest.mark.spark
def test_after_spark(lake, spark):
    sales = Sales(lake)
    name = f"delta.`{sales.path}`"
    spark.append(sales.path, sales.change(range(600, 700)))
    sales.change(range(300, 310))
    spark.session.sql(f"""MERGE INTO {name} t USING (SELECT id FROM range(300, 310)) s ON t.k = s.id
        WHEN MATCHED THEN UPDATE SET n = -k""")
    spark.compact(sales.path)
    spark.session.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    spark.session.conf.set("spark.sql.sources.parallelPartitionDiscovery.parallelism", "1")
    spark.session.sql(f"VACUUM {name} RETAIN 0 HOURS")
    sales.check_optimize(spark)
    lake.run("sql", "DELETE FROM T WHERE day < 15")
    lake.run("restore", "T", "--version", str(DeltaTable(sales.path).version() - 1))
    assert spark.read(sales.path).num_rows == len(sales.rows)
